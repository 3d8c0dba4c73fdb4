"""`python -m roomlight`"""

from roomlight.cli import main

main()
