"""`python -m erpstat`."""

from .cli import main

raise SystemExit(main())
