import sys

from s3cas.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
