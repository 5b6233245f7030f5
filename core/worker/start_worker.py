"""What the interpreter is started on: ``start_worker.py FOLDER [IMPORT_PATH...]``.

It stays readable to an old Python, so as to refuse one clearly.
"""

import os
import sys

if __name__ == "__main__":
    if sys.hexversion < 0x03090000:
        sys.exit("tenon needs Python 3.9 or later; this is " + sys.version.split()[0])

    if "TENON_LENT" in os.environ:  # last, so that the user's own packages win
        sys.path.append(os.environ["TENON_LENT"])

    from tenon_worker import serve

    serve.main(sys.argv[1], sys.argv[2:])
