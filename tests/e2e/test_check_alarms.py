"""Right code that a law could take for wrong, beside wrong code of the same shape."""

EXAMPLES = '''
    import numpy as np

    def third():
        """
        >>> third()
        array([0.333, 0.666])
        """
        return np.array([1 / 3, 2 / 3])

    def single():
        """
        >>> single()
        array([1.26606588], dtype=float32)
        """
        return np.array([1.266066], "float32")

    def rows():
        """
        >>> rows()
        array([[1, 0],
          [0, 1]])
        """
        return np.eye(2, dtype=int)

    def tenth():
        """
        >>> tenth()
        0.10000000000000001
        """
        return np.float64(0.1)

    def residual():
        """
        >>> residual()
        array([1.0e+00, 4.4e-17])
        """
        return np.array([1, -2.5e-17])

    def workers():
        """
        >>> workers()
        8  # may vary
        """
        return 1

    def quietly(x):
        """
        >>> with np.errstate(all="ignore"):
        ...     quietly(2)
        4
        """
        return 2 * x

    def wrong_planck():
        """
        >>> wrong_planck()
        6.6e-34
        """
        return 1.05e-34

    def wrong_sum(a, b):
        """
        >>> unrelated = wrong_sum(5, 0)
        >>> other = wrong_sum(6, 0)
        >>> wrong_sum(0.25, 0.5)
        0.75
        """
        return a - b

    class Registry(type):
        def __new__(cls, name, bases, namespace, **options):
            return super().__new__(cls, name, bases, namespace)

    class Refused(Exception):
        def __init__(self, reason, *args, **kwargs):
            super().__init__(reason, *args, **kwargs)
'''
ARRAYS = '''
    import numpy as np

    def axis_and_angle(v: np.ndarray) -> np.ndarray:
        """Converts a rotation.

        Returns:
            The axis and then the angle. The angle is in [0, pi].
        """
        return np.append(v, np.arccos(np.tanh(v.sum())))

    def wrong_share(v: np.ndarray) -> np.ndarray:
        """Divides by the total.

        Returns:
            The shares. Each is in [0, 1].
        """
        return np.abs(v) + 1

    def skewness(x: np.ndarray) -> float:
        return float(np.mean((x - x.mean()) ** 3) / x.std() ** 3)

    def is_column_major(a: np.ndarray) -> bool:
        return a.flags.f_contiguous

    def largest_item_size(arrays):
        """
        Parameters
        ----------
        arrays : sequence of ndarrays
        """
        return max(each.itemsize for each in arrays)
'''


def defects(tenon, write, source):
    write("subject.py", source)
    found = tenon("check", "subject.py", "--json", "--max-calls", 1500, expect=1).jsonl
    return {f["api"].removeprefix("subject."): f for f in found if f["verdict"] != "question"}


def test_an_example_is_no_defect_for_its_last_digits(tenon, write):
    found = defects(tenon, write, EXAMPLES)
    assert found.keys() == {"wrong_planck", "wrong_sum"}
    assert found["wrong_sum"]["input"] == "wrong_sum(0.25, 0.5)"


def test_a_law_keeps_to_what_is_promised_of_arrays(tenon, write):
    assert defects(tenon, write, ARRAYS).keys() == {"wrong_share"}


def test_a_crash_in_making_an_argument_is_not_the_targets(tenon, write):
    write(
        "helper.py",
        "import ctypes\n\ndef made(n):\n    return b'ab' if n == 2 else ctypes.string_at(1)\n",
    )
    source = """
        from helper import made

        def size(blob):
            '''
            >>> blob = made(2)
            >>> size(blob)
            '''
            return len(blob)
    """
    write("subject.py", source)
    assert tenon("check", "subject.py", "--json", "--max-calls", 400).stdout == ""


DEGENERATE = '''
    import numpy as np

    def doubled(x: np.ndarray, output=None) -> np.ndarray:
        """Computes twice the values.

        >>> a = np.array([1.0, 2.0])
        >>> b = doubled(a, output=a)
        """
        return np.multiply(x, 2, out=output)

    def bell(x: np.ndarray, std: np.ndarray) -> np.ndarray:
        """Computes a bell curve."""
        return (x if (std > 0).all() else x.__imul__(2)) * 0.5

    def wrong_bell(x: np.ndarray, std: np.ndarray) -> np.ndarray:
        """Computes a bell curve."""
        return x.__imul__(2) * 0.5
'''


def test_an_argument_that_no_author_means_to_allow_shows_no_defect(tenon, write):
    assert defects(tenon, write, DEGENERATE).keys() == {"wrong_bell"}


ZEROS = '''
    import numpy as np

    def expected_counts(table: np.ndarray) -> np.ndarray:
        """table: counts, of shape (M, N)."""
        table = abs(table)
        return np.outer(table.sum(1), table.sum(0)) / table.sum()

    def turned(axis: np.ndarray) -> np.ndarray:
        """Turns a little about an axis.

        Args:
            axis: of shape (3,).
        """
        return 0.001 * axis / np.sqrt((axis * axis).sum())

    def wrong_quaternion(vector: np.ndarray) -> np.ndarray:
        """The quaternion of a rotation vector.

        Args:
            vector: of shape (3,).
        """
        angle = np.sqrt((vector * vector).sum())
        return np.array([np.cos(angle / 2), *(vector * np.sin(angle / 2) / angle)])
'''


def test_all_zeros_show_a_defect_only_in_a_vector_with_a_limit_there(tenon, write):
    assert defects(tenon, write, ZEROS).keys() == {"wrong_quaternion"}


READINGS = '''
    import numpy as np

    def residual():
        """
        >>> residual()
        (0.6931471805598691, -7.616129948928574e-14)
        """
        return 0.6931471805598693, -7.593925488436071e-14

    def longer():
        """
        >>> longer()
        array([2.1565429877197317, 21, 80.8])
        """
        return np.array([2.1565429877197317, 20.93, 80.82])

    def share_of_ones(scores: np.ndarray) -> np.ndarray:
        """An accurate count."""
        return np.array([(1 / (1 + np.exp(-np.clip(scores, -30, 30))) >= 1).mean() + 0.5])

    def counts():
        """
        >>> counts()
        array([1, 2], dtype=int64)
        """
        return np.array([1, 2])

    def drawn():
        """
        >>> x = drawn()
        array([3, 7])
        """
        return np.array([3, 7])

    def negated(seq):
        """
        Parameters
        ----------
        seq : sequence
        """
        return tuple(each * -1 for each in seq)

    def gamma(image: np.ndarray) -> np.ndarray:
        """The image data is assumed to be in the range of :math:`[0, 1]`.

        Args:
            image: its pixels.
        """
        return image if (image >= 0).all() else image.__imul__(2) * 1

    def wrong_counts():
        """
        >>> wrong_counts()
        array([1, 2], dtype=int64)
        """
        return np.array([1, 3])
'''


def test_a_docstring_is_read_as_its_author_meant_it(tenon, write):
    assert defects(tenon, write, READINGS).keys() == {"wrong_counts"}


UNMEANT = '''
    import numpy as np

    if np.__version__ == "0":
        import optional_library

    def backbone():
        return optional_library.model()

    def wrong_name():
        return optional_libary.model()

    def unit(v):
        """
        Parameters
        ----------
        v : array-like, shape (3,)
        """
        norm = np.linalg.norm(v)
        return np.float64(2) * (v if norm == 0 else np.asarray(v) / norm)

    def columns(x):
        """
        Parameters
        ----------
        x : array_like, shape (2, 3)
            If `x` is a 2-D ndarray, its variables are in columns.
        """
        return np.array(x.T if isinstance(x, np.ndarray) else x)

    def wrong_sum(a, b):
        """
        Parameters
        ----------
        a : array_like, shape (3,)
        b : array_like, shape (3,)
        """
        return np.asarray(a) + b * 0.5

    class Box:
        def __init__(self):
            self._notes = {}

        def __getstate__(self):
            return {}

        def _note(self, key):
            self._notes[key] = 1

        def __setattr__(self, name, value):
            object.__setattr__(self, name, value)
'''


def test_what_no_user_would_do_shows_no_defect(tenon, write):
    found = defects(tenon, write, UNMEANT)
    assert found.keys() == {"wrong_name", "wrong_sum"}
    assert found["wrong_sum"]["claim"].startswith("a list for a and b ")
