from ._dbscan import DBSCAN as DBSCAN
from ._dbscan import dbscan as dbscan
from ._kde import KernelDensity as KernelDensity
