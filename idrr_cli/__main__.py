import sys

from idrr_cli.main import main

sys.exit(main())
