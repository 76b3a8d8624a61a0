// SPDX-License-Identifier: GPL-2.0-only
// The sections of the report.

const FINDINGS_OF_A_KIND = 3;
const GAUGE_DECADES = [-18, -3];

function showAbout(paragraph)
{
	const samples = all('summary').reduce((sum, it) => sum + it.samples, 0);
	const ports = all('port').length;

	paragraph.append(`${duration(axis.cells * axis.cell_ns)} from ${utc(axis.start_ns)}: ` +
			 `${whole(samples)} samples of ${ports} port${ports === 1 ? '' : 's'}`);
	if (axis.incomplete)
		paragraph.after(element('p', 'tag error', 'The recording is cut short or damaged; this is what came before.'));
}

const withCode = text => text.split('`').map((part, i) => i % 2 ? element('code', '', part) : part);

function findingBox(finding)
{
	const link = element('a', '', `at ${duration(Math.max(finding.time_ns - axis.start_ns, 0))}`);
	const isOfWholeRun = finding.time_ns >= axis.start_ns + (axis.cells - 1) * axis.cell_ns;
	// A flow's finding is not repeated, but brought up to date.
	const isRepeated = finding.times > 1 && one('port', finding.subject);

	link.href = '#timeline';
	link.title = utc(finding.time_ns);
	link.onclick = () => zoomAround(finding.time_ns);
	return element('div', `finding ${finding.severity}`,
		       element('div', '', tag(finding.severity), ' ', element('b', '', finding.subject),
			       `: ${finding.message}`, isRepeated ? ` (the last of ${finding.times})` : '',
			       isOfWholeRun ? '' : link),
		       element('div', 'advice', ...withCode(finding.advice)));
}

function showFindings(section)
{
	const leftOut = one('left_out').findings;

	// Many of one kind would push the others, and the timeline, out of sight.
	for (const kind of new Set(all('finding').map(it => it.kind))) {
		const boxes = all('finding').filter(it => it.kind === kind).map(findingBox);

		section.append(...boxes.splice(0, FINDINGS_OF_A_KIND));
		if (boxes.length)
			section.append(element('details', '', element('summary', 'note', `${boxes.length} more like these`), ...boxes));
	}
	if (!all('finding').length)
		section.append(note('Nothing was found.'));
	if (leftOut)
		section.append(note(`${whole(leftOut)} more findings are left out; a Perfetto trace holds them all.`));
}

function showPorts(section)
{
	const level = (name, key) => ({ port }) => {
		const activity = all('activity', port).find(it => it.activity === name);

		return (activity?.lower_bound ? '≥ ' : '') + percent(activity?.[key]);
	};
	const episodes = (...names) => ({ port }) => {
		const counts = all('activity', port).filter(it => names.includes(it.activity) && 'episodes' in it);

		return whole(counts.length ? counts.reduce((sum, it) => sum + it.episodes, 0) : null);
	};
	const verdict = ({ port }) => {
		const it = one('congestion', port);

		return element('span', '', tag(it.verdict), it.doubt && `: ${it.doubt}`,
			       it.traffic_is_partial ? ' (traffic of this PCI function only)' : '');
	};

	section.append(table(all('summary'), {
		'Port': it => it.port,
		'Xmit mean': level('xmit', 'mean'), 'Xmit peak': level('xmit', 'peak'),
		'Rcv mean': level('rcv', 'mean'), 'Rcv peak': level('rcv', 'peak'),
		'Bursts': episodes('xmit', 'rcv'),
		'Stalled': level('stall', 'mean'), 'Stalls': episodes('stall'),
		'Samples': it => `${whole(it.samples)} from ${it.source}`,
		'Every': it => duration(it.interval_ns) + (it.limited_by === 'interval' ? '' : ` (${it.limited_by})`),
		'Missed': it => whole(it.missed), 'Lost': it => whole(it.lost),
		'Congestion': verdict,
	}));
	if (all('rises').length)
		section.append(table(all('rises'), {
			'Port': it => it.port, 'Counter': it => it.name, 'Rose by': it => whole(it.total),
			'': it => it.points ? '' : 'not charted; pick it with --counters',
		}));
	if (all('unlisted').length)
		section.append(note(`${whole(all('unlisted').reduce((sum, it) => sum + it.counters, 0))} busier counters ` +
				    'rose too; name fewer ports to see them.'));
}

// Bars are a quarter of a power of two wide, and logarithmic, so that a lone slow send shows.
function addHistogram(parent, title, buckets, stroke)
{
	const barOf = bucket => Math.floor(4 * Math.log2(Math.max(bucket.from_ns, 1)));
	const bars = all('bucket').map(barOf), first = Math.min(...bars) - 2;
	const places = Array.from({ length: Math.max(...bars) - first + 3 }, (_, i) => first + i);
	const counts = places.map(() => null);
	const box = element('div', 'strip', element('div', 'title', title));
	const y = logScale(amount), timeOf = bar => duration(bar === null ? null : 2 ** (bar / 4));
	const decades = Array.from({ length: 13 }, (_, power) => 4 * Math.log2(10 ** power));

	for (const bucket of buckets)
		counts[barOf(bucket) - first] += bucket.count;
	parent.append(box);
	new uPlot({
		width: 410,
		height: 170,
		cursor: { y: false, drag: { x: false } },
		scales: { x: { time: false }, y: { ...y.scale, range: (plot, min, max) => [0.5, max * 2] } },
		axes: [
			chartAxis({
				size: 26,
				splits: (plot, _, min, max) => max - min < 32 ? places.filter(bar => bar % 8 === 0) :
					decades.filter(bar => bar >= min && bar <= max),
				values: (plot, splits) => splits.map(timeOf),
			}),
			chartAxis({ size: 72, ...y.axis }),
		],
		series: [
			{ label: 'from', value: (plot, bar) => timeOf(bar) },
			{ label: 'sends', stroke, fill: stroke, width: 0, points: { show: false },
			  paths: uPlot.paths.bars({ size: [0.9], align: 1 }), value: (plot, count) => whole(count) },
		],
	}, [places, counts], box);
}

function showSends(section)
{
	const titles = {
		connected_completion: 'RC round trip', datagram_completion: 'Datagram left', ack: 'TCP ACK',
	};
	const timing = one('timing'), histograms = element('div', 'histograms');
	const spread = key => it => it[key].count ? ['p50', 'p99', 'max'].map(p => duration(it[key][p])).join(' / ') : '–';

	if (!timing?.sends) {
		section.append(note(timing ? 'There were no sends.' : 'Sends were not timed in this recording.'));
		return;
	}
	section.append(histograms);
	Object.entries(titles).forEach(([name, title], i) => {
		const buckets = all('bucket').filter(it => it.of === name);

		if (buckets.length)
			addHistogram(histograms, title, buckets, PALETTE[[1, 4, 2][i]]);
	});
	section.append(table(all('flow'), {
		'Flow': it => `${it.protocol} ${it.src} > ${it.dst}`,
		'Interface': it => it.netdev, 'Process': it => it.process ?? '–', 'Mode': it => it.mode ?? '–',
		'Sends': it => whole(it.sends), 'Dropped': it => whole(it.dropped), 'Failed': it => whole(it.failed),
		'Unfinished': it => whole(it.unfinished),
		'Completion p50 / p99 / max': spread('completion_ns'), 'ACK p50 / p99 / max': spread('ack_ns'),
	}));
	if (all('flow').some(it => it.has_status === false))
		section.append(note('The driver\'s own send path gives no status, so failures count as completions.'));
	if (timing.groups > all('flow').length)
		section.append(note(`The busiest of ${whole(timing.groups)} flows; the histograms hold them all.`));
	for (const loss of ['overflow', 'untracked', 'lost_times', 'missed_probes', 'lost_flows', 'lost_sends']) {
		if (timing[loss])
			section.append(note(`Incomplete: ${loss} ${whole(timing[loss])}.`));
	}
}

function gauge(ber)
{
	const [low, high] = GAUGE_DECADES;
	const place = value => 100 * Math.min(Math.max((Math.log10(value) - low) / (high - low), 0), 1);
	const mark = (className, from, to) => {
		const node = element('div', className);

		node.style.left = `${place(from)}%`;
		if (to)
			node.style.width = `${place(to) - place(from)}%`;
		return node;
	};

	return element('div', `gauge ${ber.verdict}`,
		       ber.upper_95 ? mark('range', ber.lower_95 ?? 0, ber.upper_95) : '',
		       ber.warn_threshold ? mark('limit warn', ber.warn_threshold) : '',
		       ber.threshold ? mark('limit fail', ber.threshold) : '',
		       ber.ber ? mark('value', ber.ber) : '');
}

function showBer(section)
{
	section.append(table(all('ber'), {
		'Port': it => it.port, 'Kind': it => it.kind, 'Source': it => it.source ?? '–',
		'Errors': it => (it.saturated ? '≥ ' : '') + whole(it.errors),
		'BER': it => ratio(it.ber), 'At most (95 %)': it => ratio(it.upper_95),
		'Warns at': it => ratio(it.warn_threshold), 'Fails at': it => ratio(it.threshold),
		[`Against the limits, from 1e${GAUGE_DECADES.join(' to 1e')}`]: gauge,
		'Verdict': it => !it.judged ? 'not judged' :
			element('span', '', tag(it.verdict), it.reason && `: ${it.reason.replaceAll('_', ' ')}`),
	}), note('The dot is the ratio, the bar its 95 % bounds, and the upright lines the limits.'));
}

for (const [id, show] of Object.entries({
	about: showAbout, findings: showFindings, ports: showPorts, sends: showSends, ber: showBer,
	timeline: showTimeline,
}))
	show(document.getElementById(id));

// uPlot paints in a microtask, so this comes after the last strip.
setTimeout(() => document.body.dataset.drawnMs = Math.round(performance.now()));
