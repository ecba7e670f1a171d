from goeswith.cli.main import main

raise SystemExit(main())
