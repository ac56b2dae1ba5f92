"""Print half of a refund, for support to book on each tender."""

import sys

print(int(sys.argv[1]) // 2)
