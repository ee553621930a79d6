"""The line's posterior and the mixture's density, term by term from SciPy's distributions."""

import numpy as np
from scipy import special, stats


def mixture_log_density(point, shares, centres, roots, dof):
    terms = [stats.multivariate_t(c, r @ r.T, df=dof).logpdf(point) for c, r in zip(centres, roots)]
    return special.logsumexp(np.transpose(terms), b=shares, axis=1)


def line_log_posterior(theta, data, pilot_slope, y_spread, knee):
    """With scatter that may be absent, outliers and two Gaussians; and each point's blame.

    ``data`` holds the residuals from the pilot line, which is put back here.
    """
    height, slope, u, logit, root, shift, tilt, mean1, log1, mean2, log2, log_odds = theta
    x, y, x_err, y_err, rho, side = data
    y, slope, scatter = y + pilot_slope * x, slope + pilot_slope, knee * np.expm1(max(u, 0))
    fraction, share = special.expit(logit) / 2, special.expit(log_odds)
    typical = np.median(y_err[side == 0] ** 2) + slope**2 * np.median(x_err[side == 0] ** 2)
    width = 3 * np.sqrt(typical + scatter**2) * np.exp(root**2)
    prior = stats.cauchy(0, y_spread).logpdf([height, slope]).sum()
    none = stats.halfnorm(0, (2 / np.pi) ** 0.5)
    prior += np.log(0.75 * stats.expon.pdf(u) if u > 0 else 0.25 * none.pdf(-u))
    prior += stats.logistic.logpdf(logit) + np.log(
        stats.beta(4, 4).pdf(share) * share * (1 - share)
    )
    prior += (
        stats.expon(0, 2).logpdf(root**2) + np.log(root) + stats.norm.logpdf([shift, tilt]).sum()
    )
    prior += stats.cauchy.logpdf([mean1, mean2, np.exp(log1), np.exp(log2)]).sum() + log1 + log2

    def of_y(i, centre, variance):
        normal = stats.norm(centre, np.sqrt(variance))
        return {0: normal.logpdf, 1: normal.logcdf, -1: normal.logsf}[side[i]](y[i])

    good, bad = np.empty((2, len(x), 2))
    for i in range(len(x)):
        cross = rho[i] * x_err[i] * y_err[i]
        errors = np.array([[x_err[i] ** 2, cross], [cross, y_err[i] ** 2 + scatter**2]])
        across = np.array([-slope, 1])
        beyond = (width**2 + slope**2) * max(abs(x[i]) - 4, 0) ** 2
        band = height + slope * x[i] + width * (shift + tilt * x[i])
        astray = of_y(i, band, width**2 + across @ errors @ across + beyond)
        for k, (weight, mean, log) in enumerate([(1 - share, mean1, log1), (share, mean2, log2)]):
            (xx, xy), (_, yy) = errors + np.exp(2 * log) * np.outer([1, slope], [1, slope])
            of_x = np.log(weight) + stats.norm(mean, np.sqrt(xx)).logpdf(x[i])
            centre = height + slope * mean + xy / xx * (x[i] - mean)
            good[i, k] = np.log1p(-fraction) + of_x + of_y(i, centre, yy - xy**2 / xx)
            bad[i, k] = np.log(fraction) + of_x + astray
    total = special.logsumexp(np.hstack([good, bad]), axis=1)
    return prior + total.sum(), np.exp(special.logsumexp(bad, axis=1) - total)
