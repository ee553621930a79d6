from ._bootstrap import bootstrap as bootstrap
from ._ecdf import ecdf as ecdf
from ._kde import gaussian_kde as gaussian_kde
from ._lombscargle import lombscargle as lombscargle
from ._neighbors import KDTree as KDTree
from ._neighbors import cKDTree as cKDTree
from ._neighbors import count_neighbors as count_neighbors
from ._permutation import permutation_test as permutation_test
