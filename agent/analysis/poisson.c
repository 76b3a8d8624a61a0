// SPDX-License-Identifier: GPL-2.0-only
/* What a count of independent events says of their true rate. */

#include <float.h>
#include <glib.h>
#include <math.h>

#include "analysis/poisson.h"

#define RISK 0.05
/* The normal distribution's points for 95 % and 99.9 %. */
#define Z_95 1.6448536269514722
#define Z_999 3.090232306167813
/* From here on the approximation is right to seven digits. */
#define EXACT_BELOW 1e4
#define NEWTON_STEPS 20

/* The sequence tries rates of 1 + s times the limit, for s from 4^5 down to 4^-10. */
#define STEP_FIRST 1024.0
#define STEP_COUNT 16

/* Wilson and Hilferty's approximation of a quantile. */
static double gamma_near(double shape, double z)
{
	const double root = 1 - 1 / (9 * shape) + z / (3 * sqrt(shape));

	return shape * root * root * root;
}

double gamma_rarely_above(double shape)
{
	return gamma_near(shape, Z_999);
}

/* The distribution function over the density, by its power series. */
static double gamma_series(double shape, double x)
{
	double term = x / shape, sum = term;

	for (unsigned int n = 1; term > sum * DBL_EPSILON; n++) {
		term *= x / (shape + n);
		sum += term;
	}
	return sum;
}

static double gamma_quantile(double shape, double share, double z)
{
	double x = gamma_near(shape, z);

	for (int i = 0; shape < EXACT_BELOW && i < NEWTON_STEPS; i++) {
		const double density = exp((shape - 1) * log(x) - x - lgamma(shape));
		const double step = gamma_series(shape, x) - share / density;

		x -= step;
		if (fabs(step) < x * 1e-6)
			break;
	}
	return x;
}

/* Garwood's bounds. @events is 0, or 1 and up. */
struct bounds poisson_exact(double events)
{
	if (!events)
		return (struct bounds){ 0, -log(RISK) };
	return (struct bounds){ gamma_quantile(events, RISK, -Z_95),
				gamma_quantile(events + 1, 1 - RISK, Z_95) };
}

/*
 * With k events where m are expected, the likelihood ratio r^k e^(m - rm) of a
 * rate r times as high is a martingale, so by Ville's inequality it ever
 * reaches 1/p with a chance of p at most. Each r gets a share of the risk, and
 * rules out every m for which it has come that far. Half of the upper bound's
 * risk goes to r = 0, so that a clean link is proven soon.
 */
struct bounds poisson_sequence(double events)
{
	const double lower_level = log(STEP_COUNT / RISK), upper_level = lower_level + M_LN2;
	struct bounds bounds = { 0, INFINITY };
	double step = STEP_FIRST;

	if (!events)
		return (struct bounds){ 0, log(2 / RISK) };
	/* Unrolled, its logarithms are constants. */
#pragma GCC unroll 16
	for (int i = 0; i < STEP_COUNT; i++) {
		const double evidence = events * log1p(step);

		bounds.lower = MAX(bounds.lower, (evidence - lower_level) / step);
		bounds.upper = MIN(bounds.upper, (evidence + upper_level) * (1 + step) / step);
		step /= 4;
	}
	return bounds;
}
