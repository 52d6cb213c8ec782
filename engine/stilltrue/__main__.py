"""The `stilltrue` command."""

import os
import sys


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on a busy machine its threads spin, and take 50 times as long
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from stilltrue.hook.main import run_hook  # before click, which is slow to import and exits with 2

        run_hook()
    from stilltrue.cli.main import run

    run()


if __name__ == "__main__":
    main()
