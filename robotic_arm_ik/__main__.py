"""`python -m robotic_arm_ik`"""

import sys

from robotic_arm_ik.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
