from kgstem.matching.selftaught.prior import BUILT_IN
from training.general import train

train().write(BUILT_IN)
