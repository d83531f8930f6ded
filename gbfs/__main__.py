import sys

from gbfs.cli import main

sys.exit(main())
