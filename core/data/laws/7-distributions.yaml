# Laws for objects with a density or a cdf.
family: distributions

laws:
  - name: density-is-slope
    about: the density is the slope of the cdf
    tested: true
    root: density
    on: object
    promised_by: mathematics
    let: {members: 'distribution("density", "cdf")'}
    over: {point: typical_points()}
    prepare: |
      density = $density
      cdf = $cdf
      expected = (cdf($point + $step) - cdf($point - $step)) / (2 * $step)
    given: {_finite: 0 < expected < 1e6}
    check: |
      got = density($point)
      assert abs(got - expected) <= 0.03 * expected
    raising: excuses
    unless:
      it is not smooth there: abs(density($point + $step) - density($point - $step)) > abs(got - expected) / 2
    doubt: &loose {an argument may be one that it is not meant for: invalid_spread()}
    blames: culprit("density")
    chance: true
    any_input: true
    input: $self.$density_name($point)
    claim: its density is not the slope of its cdf

  - name: density-integrates
    about: the density integrates to one, and the samples follow it
    root: density
    on: object
    promised_by: mathematics
    let: {members: 'distribution("density", "draw")'}
    prepare: |
      density = $density
      edges = sorted(($draw)(4000))[400:3601:80]
      expected = 0.8
    given: {_continuous: 'not is_discrete() and all(b - a > 1e-4 * abs(a) and (a <= 0 or b < 2 * a) for a, b in zip(edges, edges[1:]))'}
    check: |
      got = sum(density((a + b) / 2) * (b - a) for a, b in zip(edges, edges[1:]))
      assert abs(got - expected) < 0.05
    raising: excuses
    unless: {its mass lies in separate parts: 'max(b - a for a, b in zip(edges, edges[1:])) > 0.3 * (edges[-1] - edges[0])'}
    doubt: *loose
    blames: culprit("density")
    chance: true
    any_input: true
    shows: the mass around the middle 80% of the samples
    input: $self.$density_name, $self.$draw_name
    claim: its samples do not follow its density

  - name: density-integrates
    on: object
    promised_by: mathematics
    let: {members: 'distribution("density", "draw")'}
    prepare: |
      first, total = collections.Counter(($draw)(4000)).most_common(1)[0]
      expected = total / 4000
    given: {_discrete: is_discrete()}
    check: |
      got = ($density)(int(first))
      assert abs(got - expected) < 0.04
    raising: excuses
    doubt: *loose
    blames: '"$density_name"'
    chance: true
    any_input: true
    shows: the probability of the commonest sample
    input: $self.$density_name, $self.$draw_name
    claim: its samples do not follow its probabilities

  - name: density-integrates
    on: object
    promised_by: mathematics
    waiver: unnormali|up to a constant
    when: not any(hasattr($self, name) for name in ("cdf", "sample", "rvs", "pmf"))
    let: {members: 'distribution("density")'}
    prepare: |
      density = $density
      edges = [math.sinh(i / 200) / 10 for i in range(-1600, 1601)]
      masses = [density((a + b) / 2) * (b - a) for a, b in zip(edges, edges[1:])]
      expected = 1
    given: {_resolved: '0 < max(masses) < 0.02 * sum(masses) and masses[0] + masses[-1] < 1e-5'}
    check: |
      got = sum(masses)
      assert abs(got - expected) < 0.05
    doubt: *loose
    blames: '"$density_name"'
    any_input: true
    shows: its integral
    input: $self.$density_name
    claim: its density does not integrate to one

  - name: icdf-inverts
    about: the quantile function inverts the cdf
    tested: true
    on: object
    promised_by: mathematics
    let: {members: 'distribution("cdf", "icdf")'}
    over: {share: [0.3, 0.5, 0.9]}
    prepare: |
      cdf = $cdf
      there = ($icdf)($share)
      expected = $share
    given: {_continuous: not is_discrete()}
    check: |
      got = cdf(there)
      assert abs(got - expected) < 0.005
    raising: excuses
    unless:
      it jumps there: not abs(cdf(there + 1e-5 * abs(there) + 1e-30) - cdf(there - 1e-5 * abs(there) - 1e-30)) <= 0.001
      the quantile is rounded to an end of the support: got in (0, 1) and there in (0, 1)
    doubt: *loose
    blames: '"$icdf_name"'
    any_input: true
    input: $self.cdf($self.$icdf_name($share))
    claim: its $icdf_name does not invert its cdf

  - name: cdf-in-support
    about: throughout the support, the cdf is a probability
    on: object
    promised_by: the protocol of torch.distributions
    library: torch
    when: is_torch_distribution($self)
    let: {members: 'distribution("cdf")'}
    over: {point: [0.5, 1.0, -1.0, 5.0, -5.0, 40.0, -40.0]}
    given: {_inside: in_support($point)}
    check: |
      got = ($cdf)($point)
      assert -1e-5 <= got <= 1 + 1e-5
    raising: breaks
    blames: '"cdf"'
    any_input: true
    input: $self.cdf(torch.tensor($point))
    claim: its cdf gives no probability at a point of the support

  - name: samples-in-support
    about: samples lie in the support
    on: object
    promised_by: the protocol of torch.distributions
    library: torch
    when: is_torch_distribution($self)
    prepare: drawn = $self.sample((200,))
    check: |
      got = drawn[~$self.support.check(drawn)][:1]
      assert $self.support.check(drawn).float().mean() > 0.9
    raising: excuses
    unless: {they overflow or underflow: 'not is_finite(got) or largest(got) in (0, 1)'}
    blames: '"sample"'
    chance: true
    any_input: true
    input: $self.sample((200,))
    claim: its samples are outside its support

  - name: mode
    about: the mode is a point of the highest density
    on: object
    promised_by: mathematics
    let: {members: 'distribution("density", "draw", "mode")'}
    prepare: |
      density = $density
      points = sorted(($draw)(400))[4::8]
      expected = max(points, key=density)
    check: |
      got = $mode
      assert not math.isnan(got) and density(got) >= 0.99 * density(expected)
    raising: excuses
    unless:
      the density is highest at an end, or flat: >-
        math.isnan(got) and not density(expected) > 1.05 * max(density(points[0]), density(points[-1]))
      the mode is at an end of the support: not math.isnan(got) and not 0 < density(got) < math.inf and not points[0] < got < points[-1]
    doubt: *loose
    blames: '"$mode_name"'
    chance: true
    any_input: true
    input: $self.$mode_name
    claim: its mode is not where its density is highest

  - name: moments
    about: the mean and the variance agree with the samples
    on: object
    promised_by: mathematics
    let: {members: 'distribution("draw", "mean")'}
    prepare: &sampled |
      drawn = ($draw)(4000)
      centre = sum(drawn) / 4000
      spread = sum((x - centre) ** 2 for x in drawn) / 4000
      expected = centre
    given: &light
      its tails are too heavy for samples to tell: 0 < sum((x - centre) ** 4 for x in samples) / 4000 < 15 * spread**2
    check: |
      got = $mean
      assert abs(got - expected) < 0.12 * spread**0.5
    raising: excuses
    unless: &circular {it lives on a circle: 'member_says("", "circular|angle")'}
    doubt: *loose
    blames: '"$mean_name"'
    chance: true
    any_input: true
    input: $self.$mean_name
    claim: its mean is not that of its samples

  - name: moments
    on: object
    promised_by: mathematics
    let: {members: 'distribution("draw", "variance")'}
    prepare: |
      drawn = ($draw)(4000)
      centre = sum(drawn) / 4000
      expected = spread = sum((x - centre) ** 2 for x in drawn) / 4000
    given: *light
    check: |
      got = $variance
      assert 0.78 < got / expected < 1.28
    raising: excuses
    unless: *circular
    doubt: *loose
    blames: '"$variance_name"'
    chance: true
    any_input: true
    input: $self.$variance_name
    claim: its variance is not that of its samples

  - name: entropy
    about: the entropy is the mean surprise of the samples
    on: object
    promised_by: mathematics
    let: {members: 'distribution("density", "draw", "entropy")'}
    prepare: |
      drawn = [-math.log(($density)(x)) for x in ($draw)(200)]
      expected = sum(drawn) / 200
    given: {_finite: is_finite(expected)}
    check: |
      got = $entropy
      assert abs(got - expected) < 0.05 + 0.3 * (sum((x - expected) ** 2 for x in drawn) / 200) ** 0.5
    raising: excuses
    unless:
      it may count in bits: member_says("entropy", "bits|base")
      its samples underflow: not is_discrete() and len(set(drawn)) < 190
    doubt: *loose
    blames: '"entropy"'
    chance: true
    any_input: true
    input: $self.entropy()
    claim: its entropy is not the mean surprise of its samples

  - name: double-works
    spares_values: true
    on: object
    library: torch
    promised_by: the protocol of torch.distributions
    when: is_torch_distribution($self)
    all: is_float($x, "torch")
    prepare: |
      first = $call{$x.float()}
      expected = first.log_prob(first.sample())
      twin = $call{$x.double()}
      drawn = twin.sample().double()
    check: got = twin.log_prob(drawn)
    raising: breaks
    unless: {it refuses: 'isinstance(error, ValueError)'}
    blames: '"log_prob"'
    impure: true
    chance: true
    any_input: true
    input: twin = $call{$x.double()}; twin.log_prob(twin.sample())
    claim: it works in float32, and raises in float64
