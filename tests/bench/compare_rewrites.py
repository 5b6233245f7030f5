"""Ten faster rewrites of a plain reference, and three faults for each. All are model-written.

Each has: the library, the reference, the rewrite, the inputs of the usual check, and for each fault
the text that it replaces.
"""

REWRITES = {
    "matmul": (
        "numpy",
        """
def matmul(a, b):
    return a @ b
""",
        """
BLOCK = 32
def matmul(a, b):
    (m, k), n = a.shape, b.shape[1]
    out = np.zeros((m, n), np.result_type(a, b))
    for start in range(0, k, BLOCK):
        out += a[:, start : start + BLOCK] @ b[start : start + BLOCK]
    return out
""",
        "normal(64, 64), normal(64, 64)",
        {
            "a dropped tail": ("range(0, k, BLOCK)", "range(0, max(k - BLOCK, 0) + 1, BLOCK)"),
            "uninitialised memory": ("np.zeros(", "np.empty("),
            "swapped axes": ("(m, k), n = a.shape, b.shape[1]", "(m, n), k = a.shape, b.shape[1]"),
        },
    ),
    "variance": (
        "numpy",
        """
def variance(x):
    return ((x - x.mean(axis=-1, keepdims=True)) ** 2).mean(axis=-1)
""",
        """
def variance(x):
    centred = x - x.mean(axis=-1, keepdims=True)
    return np.einsum("...i,...i->...", centred, centred) / x.shape[-1]
""",
        "(normal(16, 256),)",
        {
            "a one-pass formula": (
                'np.einsum("...i,...i->...", centred, centred) / x.shape[-1]',
                "(x * x).mean(axis=-1) - x.mean(axis=-1) ** 2",
            ),
            "a changed input": (
                "centred = x - x.mean(axis=-1, keepdims=True)",
                "centred = np.subtract(x, x.mean(axis=-1, keepdims=True), out=x)",
            ),
            "a swallowed NaN": ("    centred =", "    x = np.nan_to_num(x)\n    centred ="),
        },
    ),
    "moving_sum": (
        "numpy",
        """
def moving_sum(x, width: int):
    if x.ndim != 1 or not 1 <= width <= len(x):
        raise ValueError("x must be a vector of at least width numbers")
    return np.array([x[i : i + width].sum() for i in range(len(x) - width + 1)])
""",
        """
def moving_sum(x, width):
    step = x.strides[0]
    windows = np.lib.stride_tricks.as_strided(x, (len(x) - width + 1, width), (step, step))
    return windows.sum(axis=1)
""",
        "normal(256), 8",
        {
            "a wrong stride": ("x.strides[0]", "x.itemsize"),
            "an alias": (
                "    step =",
                "    if width == 1 and x.dtype.kind == 'f':\n        return x\n    step =",
            ),
            "a lost dtype": ("windows.sum(axis=1)", "windows.sum(axis=1, dtype=np.float32)"),
        },
    ),
    "distances": (
        "numpy",
        """
def distances(x, y):
    return np.sqrt(((x[:, None, :] - y[None, :, :]) ** 2).sum(axis=2))
""",
        """
def distances(x, y):
    (m, _), (n, _) = x.shape, y.shape
    rows = []
    for start in range(0, max(m, 1), 128):
        gaps = x[start : start + 128, None, :] - y
        rows.append(np.sqrt((gaps * gaps).sum(axis=-1)))
    return np.concatenate(rows)
""",
        "normal(64, 8), normal(64, 8)",
        {
            "an expanded square": (
                "(gaps * gaps).sum(axis=-1)",
                "abs((x[start : start + 128] ** 2).sum(1)[:, None] + (y**2).sum(1)"
                " - 2 * x[start : start + 128] @ y.T)",
            ),
            "a wrong offset": (
                "x[start : start + 128, None, :]",
                "x[: min(128, m - start), None, :]",
            ),
            "a guard against zero": ("sum(axis=-1))", "sum(axis=-1) + 1e-8)"),
        },
    ),
    "argmax": (
        "numpy",
        """
def argmax(x):
    if x.ndim != 1 or np.isnan(x).any():
        raise ValueError("x must be a vector of numbers")
    return int(np.argmax(x))
""",
        """
def argmax(x):
    best, place = -np.inf, 0
    for start in range(0, len(x), 64):
        inner = start + int(np.argmax(x[start : start + 64]))
        if x[inner] > best:
            best, place = x[inner], inner
    return place
""",
        "(normal(256),)",
        {
            "a wrong start": ("-np.inf, 0", "0, 0"),
            "a tie between blocks": ("x[inner] > best", "x[inner] >= best"),
            "a short block": ("start : start + 64]", "start : start + 63]"),
        },
    ),
    "softmax": (
        "torch",
        """
def softmax(x):
    return torch.softmax(x, dim=-1)
""",
        """
def softmax(x):
    top = torch.full_like(x[..., :1], -torch.inf)
    total = torch.zeros_like(top)
    for block in x.split(64, dim=-1):
        new = torch.maximum(top, block.amax(-1, keepdim=True)).detach()
        total = total * (top - new).exp() + (block - new).exp().sum(-1, keepdim=True)
        top = new
    return (x - top).exp() / total
""",
        "(normal(16, 64),)",
        {
            "no rescaling": ("total * (top - new).exp()", "total"),
            "a wrong start": ("-torch.inf", "0.0"),
            "a cut gradient": ("/ total\n", "/ total.detach()\n"),
        },
    ),
    "row_sum": (
        "torch",
        """
def row_sum(x):
    return x.float().sum(-1).to(x.dtype) if x.dtype != torch.float64 else x.sum(-1)
""",
        """
def row_sum(x):
    wide = torch.float64 if x.dtype == torch.float64 else torch.float32
    total = torch.zeros(x.shape[:-1], dtype=wide)
    for block in x.split(8, dim=-1):
        total = total + block.to(wide).sum(-1)
    return total.to(x.dtype)
""",
        "(normal(16, 256),)",
        {
            "accumulating in half precision": ("else torch.float32", "else x.dtype"),
            "float64 in float32": ("torch.float64 if x.dtype == torch.float64 else ", ""),
            "a limit on blocks": ("x.split(8, dim=-1)", "x.split(8, dim=-1)[:128]"),
        },
    ),
    "rms_norm": (
        "torch",
        """
def rms_norm(x, weight, eps: float = 1e-6):
    return x / torch.sqrt((x * x).mean(-1, keepdim=True) + eps) * weight
""",
        """
def rms_norm(x, weight, eps=1e-6):
    scale = torch.rsqrt(x.square().sum(-1, keepdim=True) / x.shape[-1] + eps)
    return x * scale * weight
""",
        "normal(16, 256), normal(256)",
        {
            "eps outside the root": (" + eps)", ").reciprocal().add(eps).reciprocal()"),
            "a padded length": ("/ x.shape[-1]", "/ (-(-x.shape[-1] // 4) * 4)"),
            "squares in half precision": ("x.square()", "x.square().half().to(x.dtype)"),
        },
    ),
    "silu": (
        "torch",
        """
def silu(x):
    return x * torch.sigmoid(x)
""",
        """
class Silu(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        gate = torch.sigmoid(x)
        ctx.save_for_backward(x, gate)
        return x * gate

    @staticmethod
    def backward(ctx, grad):
        x, gate = ctx.saved_tensors
        return grad * gate * (1 + x * (1 - gate))

silu = Silu.apply
""",
        "(normal(16, 256),)",
        {
            "a term missing from backward": (" * (1 + x * (1 - gate))", ""),
            "backward ignores its argument": ("grad * gate", "gate"),
            "an overflow": ("gate = torch.sigmoid(x)", "gate = x.exp() / (1 + x.exp())"),
        },
    ),
    "Gate": (
        "torch",
        """
class Gate(torch.nn.Module):
    def __init__(self, size: int):
        super().__init__()
        self.value = torch.nn.Linear(size, size)
        self.gate = torch.nn.Linear(size, size)
        self.norm = torch.nn.LayerNorm(size)

    def forward(self, x):
        return self.norm(self.value(x) * self.gate(x).sigmoid() + x)
""",
        """
class Gate(torch.nn.Module):
    def __init__(self, size):
        super().__init__()
        self.both = torch.nn.Linear(size, 2 * size)
        self.norm = torch.nn.LayerNorm(size)

    def forward(self, x):
        value, gate = self.both(x).chunk(2, dim=-1)
        mixed = torch.addcmul(x, value, gate.sigmoid())
        return torch.nn.functional.layer_norm(mixed, x.shape[-1:], self.norm.weight, self.norm.bias)
""",
        "(normal(16, 64),)",
        {
            "a dropped bias": (", self.norm.bias)", ")"),
            "a wrong axis": ("chunk(2, dim=-1)", "chunk(2, dim=1)"),
            "another eps": ("self.norm.bias)", "self.norm.bias, 1e-6)"),
        },
    ),
}

IMPORTS = {"numpy": "import numpy as np\n", "torch": "import torch\n"}

# Five random inputs of one shape, and the tolerance that kernel benchmarks commonly use.
FIVE_INPUTS = """
import importlib, json, sys
import numpy as np
def passes(library, name, reference, rewrite, inputs):
    def normal(*shape):
        values = np.random.standard_normal(shape).astype("float32")
        return sys.modules["torch"].from_numpy(values) if library == "torch" else values
    a, b = (getattr(importlib.import_module(module), name) for module in (reference, rewrite))
    if isinstance(a, type):
        a, b = a(64).requires_grad_(False), b(64).requires_grad_(False)
        b.both.weight[:64], b.both.weight[64:] = a.value.weight, a.gate.weight
        b.both.bias[:64], b.both.bias[64:] = a.value.bias, a.gate.bias
    np.random.seed(0)
    try:
        trials = (eval(inputs, {"normal": normal}) for _ in range(5))
        return all(np.allclose(a(*given), b(*given), rtol=1e-2, atol=1e-2) for given in trials)
    except Exception:
        return False
print(json.dumps({row[3]: passes(*row) for row in json.loads(sys.argv[1])}))
"""
