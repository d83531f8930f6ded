import sys

from gbfs.commands.main import main

sys.exit(main())
