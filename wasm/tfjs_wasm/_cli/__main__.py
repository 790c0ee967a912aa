import sys

from tfjs_wasm._cli import main

sys.exit(main())
