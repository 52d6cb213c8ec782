"""The `stilltrue` command."""


def main() -> None:
    from stilltrue.cli.main import run

    run()


if __name__ == "__main__":
    main()
