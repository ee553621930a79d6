"""``python -m fastastro``."""

from fastastro.cli import main

raise SystemExit(main())
