"""`tenon run PACKAGE --integration`."""

import pytest
from contained import environment_python
from terminal import Terminal

FLAGS = ("--integration", "--max-calls", 2000, "--json")

FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": """
        class Cart:
            def __init__(self, prices: list[float]):
                self.prices = list(prices)

            def total(self):
                return sum(self.prices)
    """,
    "shop/bill.py": """
        from .cart import Cart
        from .rates import rate

        def gross(cart: Cart, tip: float) -> float:
            return cart.total() * rate() + tip

        def count(cart, least):
            return sum(price >= least for price in cart.prices)

        def dearest(cart, n):
            return sorted(cart.prices)[-n:]

        def _report():
            return dearest(Cart([1.0, 9.0, 4.0]), 2)
    """,
    "shop/rates.py": "def rate():\n    return 1.25\n",
    "shop/store.py": """
        import json

        from .cart import Cart

        def save_cart(cart, path):
            path.write_text(json.dumps(cart.prices))

        def load_cart(path):
            return Cart(json.loads(path.read_text()))
    """,
    "README.md": """
        # shop

        ```pycon
        >>> from shop.bill import count
        >>> from shop.cart import Cart
        >>> open("/etc/shop-was-here", "w")
        >>> cart = Cart([2.0, 5.0, 7.0])
        >>> unrelated = 3
        >>> count(cart, 5)
        2
        ```
    """,
}
OPTIMIZERS = """
    import torch

    class Momentum(torch.optim.Optimizer):
        def __init__(self, params, lr=0.01):
            super().__init__(params, {"lr": lr})

        def speeds(self, weights):
            return self.state[weights]

        def step(self, closure):
            closure()
            for weights in self.param_groups[0]["params"]:
                kept = self.speeds(weights)
                kept["speed"] = 0.9 * kept.get("speed", 0) + weights.grad
                weights.data -= self.param_groups[0]["lr"] * kept["speed"]

    class Forgetful(Momentum):
        def speeds(self, weights):
            return vars(self).setdefault("own", {}).setdefault(weights, {})
"""


@pytest.fixture
def shop(write):
    for name, text in FILES.items():
        write(name, text)


@pytest.mark.usefixtures("shop")
def test_flows_come_from_documents_types_and_calls(tenon, write, project, plain_pytest):
    summary = tenon("run", "shop", *FLAGS).json
    path = project / "tests/test_shop_integration.py"
    suite = path.read_text()
    assert "assert count(cart, 5) == 2" in suite
    assert "assert gross(cart, 0.5) ==" in suite
    assert "assert dearest(cart, 2) == [5.0, 7.0]" in suite
    assert "restored = load_cart(path)" in suite
    assert "def test_count_of_cart():\n" in suite  # documented, so not marked as recorded
    assert "unrelated" not in suite
    assert "shop-was-here" not in suite
    assert summary["calls"] == {"covered": 3, "total": 4}
    report = (project / summary["report"]).read_text()
    assert "| `shop.bill` | `shop.rates` | `rate` |  |" in report
    assert plain_pytest().returncode == 0

    assert tenon("run", "shop", *FLAGS).json["passed"] == summary["passed"]
    assert path.read_text() == suite
    write("shop/rates.py", "def rate():\n    return 1.5\n")
    changed = tenon("run", "shop", *FLAGS, expect=1).json
    assert [each["test"] for each in changed["changes"]] == ["test_gross_of_cart"]
    assert tenon("run", "shop", *FLAGS, "--accept-changes").json["passed"] == summary["passed"]
    assert plain_pytest().returncode == 0


def test_an_optimizer_that_loses_its_state_is_a_finding(tenon, write, project):
    write("fit/__init__.py", "")
    write("fit/optimizers.py", OPTIMIZERS)
    summary = tenon("run", "fit", *FLAGS, "--python", environment_python("torch")).json
    suite = (project / "tests/test_fit_integration.py").read_text()
    assert "def test_momentum_resumes" in suite
    assert "def test_momentum_lowers_the_loss" in suite
    (finding,) = summary["findings"]
    assert (finding["verdict"], finding["law"]) == ("defect", "restored-object")
    assert "Forgetful" in finding["claim"]


@pytest.mark.usefixtures("shop")
def test_a_module_is_no_package(tenon):
    assert "needs a package" in tenon("run", "shop/bill.py", *FLAGS, expect=2).stderr


@pytest.mark.usefixtures("shop")
def test_a_deleted_requirement_gets_no_test(tenon, project):
    editor = tenon.home / "editor"
    editor.write_text('#!/bin/sh\nsed -i /gross/d "$1"\n')
    editor.chmod(0o755)
    stops = ("--set", "run.stops=requirements")
    with Terminal(tenon, "run", "shop", "--integration", *stops, env={"EDITOR": editor}) as screen:
        screen.wait_for("YOUR TURN")
        screen.press_and_return("e")
        screen.press("a")
        screen.wait_for("Finished")
    suite = (project / "tests/test_shop_integration.py").read_text()
    assert "count(" in suite
    assert "gross" not in suite
