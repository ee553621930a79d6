from ._blocks import bayesian_blocks as bayesian_blocks
from ._bootstrap import bootstrap as bootstrap
from ._lomb_scargle import LombScargle as LombScargle
from ._multiband import LombScargleMultiband as LombScargleMultiband
from ._register import register as register
from ._ripley import RipleysKEstimator as RipleysKEstimator
