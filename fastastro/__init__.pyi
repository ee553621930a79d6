from . import simulate as simulate
from ._core.errors import InputError as InputError
from ._core.parallel import report_progress as report_progress
from .cluster import DBSCANResult as DBSCANResult
from .cluster import dbscan as dbscan
from .cluster import sky_dbscan as sky_dbscan
from .density import DensityEstimate as DensityEstimate
from .density import kde as kde
from .resampling import BootstrapResult as BootstrapResult
from .resampling import PermutationTestResult as PermutationTestResult
from .resampling import bootstrap as bootstrap
from .resampling import permutation_test as permutation_test
from .spatial import CorrelationFunction as CorrelationFunction
from .spatial import PairCounts as PairCounts
from .spatial import Polygon as Polygon
from .spatial import RipleyK as RipleyK
from .spatial import angular_pair_counts as angular_pair_counts
from .spatial import angular_two_point as angular_two_point
from .spatial import pair_counts as pair_counts
from .spatial import ripley_k as ripley_k
from .spatial import two_point as two_point
from .survival import KaplanMeierResult as KaplanMeierResult
from .survival import kaplan_meier as kaplan_meier
from .timeseries import FoldedCurve as FoldedCurve
from .timeseries import FourierFit as FourierFit
from .timeseries import Peaks as Peaks
from .timeseries import Periodogram as Periodogram
from .timeseries import Periods as Periods
from .timeseries import WindowFunction as WindowFunction
from .timeseries import find_periods as find_periods
from .timeseries import fold as fold
from .timeseries import lomb_scargle as lomb_scargle
from .timeseries import window_function as window_function
from .timeseries.even.autocorrelation import Autocorrelation as Autocorrelation
from .timeseries.even.autocorrelation import autocorrelation as autocorrelation
from .timeseries.even.autoregression import Autoregression as Autoregression
from .timeseries.even.autoregression import autoregression as autoregression
from .timeseries.even.cross_correlation import CrossCorrelation as CrossCorrelation
from .timeseries.even.cross_correlation import cross_correlation as cross_correlation
from .timeseries.even.durbin_watson import DurbinWatsonResult as DurbinWatsonResult
from .timeseries.even.durbin_watson import durbin_watson as durbin_watson
from .timeseries.even.effective_sample_size import EffectiveSampleSize as EffectiveSampleSize
from .timeseries.even.effective_sample_size import effective_sample_size as effective_sample_size
from .timeseries.even.partial_autocorrelation import (
    PartialAutocorrelation as PartialAutocorrelation,
)
from .timeseries.even.partial_autocorrelation import (
    partial_autocorrelation as partial_autocorrelation,
)
from .timeseries.even.red_noise import RedNoiseFit as RedNoiseFit
from .timeseries.even.red_noise import fit_red_noise as fit_red_noise
from .timeseries.even.singular_spectrum import SingularSpectrum as SingularSpectrum
from .timeseries.even.singular_spectrum import singular_spectrum as singular_spectrum
from .timeseries.even.smoothing import SmoothedSeries as SmoothedSeries
from .timeseries.even.smoothing import exponential_smoothing as exponential_smoothing
from .timeseries.even.smoothing import moving_average as moving_average
from .timeseries.even.wavelet import WaveletSpectrum as WaveletSpectrum
from .timeseries.even.wavelet import wavelet_spectrum as wavelet_spectrum
from .timeseries.phase_search import phase_periodogram as phase_periodogram
from .timeseries.variability import BayesianBlocks as BayesianBlocks
from .timeseries.variability import ChangePointResult as ChangePointResult
from .timeseries.variability import DiscreteCorrelation as DiscreteCorrelation
from .timeseries.variability import StructureFunction as StructureFunction
from .timeseries.variability import TimeLag as TimeLag
from .timeseries.variability import bayesian_blocks as bayesian_blocks
from .timeseries.variability import change_point_test as change_point_test
from .timeseries.variability import discrete_correlation as discrete_correlation
from .timeseries.variability import structure_function as structure_function
from .timeseries.variability import time_lag as time_lag

__version__: str
