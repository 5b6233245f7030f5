# Laws for PyTorch's modules.
family: modules

laws:
  - name: eval-mode
    about: in eval mode a module draws nothing and changes no state
    library: torch
    on: use
    promised_by: &protocol the protocol of torch.nn.Module
    waiver: (also|even|including) (in|during|at|when) [a-z ]{0,12}(eval|test|infer)|always|monte|\bmc\b|sampl|nois|variational|gumbel|observer|quantiz|lazy|stateful|fractional|stochastic|cache|memory|stream|random(ly)? (crop|flip|rot|shift|transf|eras)|augment|^random|count
    when: &forward is_module($self) and named("forward") and is_new()
    prepare: &in_eval_mode |
      $self.eval()
      expected = copy.deepcopy(leaves([$call, $self.state_dict()]))
    check: &the_same_again |
      got = leaves([$call, $self.state_dict()])
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless: &unsteady
      it changes its arguments: changes_arguments()
      _parts: shares_parts()
      _objects: any(type(leaf).__module__ not in ("builtins", "collections") for leaf in got.values())
    doubt:
      it may be meant to draw, or to keep state, in eval mode too: >-
        not written_with(r"(?i)drop|running_|batch_norm|self\.training") and not says("running (stat|mean|av|var|est)")
    blames: '"forward"'
    impure: true
    chance: true
    any_input: true
    input: $self.eval(); $call; $call
    claim: &changes in eval mode a second call gives another result or state

  # What a docstring says of eval mode counts for more than a word such as "stochastic".
  - name: eval-mode
    library: torch
    on: use
    promise: (identity|disabled|no-?op|deterministic|frozen|unchanged|does nothing)[^.]{0,20} (at|in|during|for) (eval|test|infer)|only (in|during|while|when|at) train|train[a-z]* (mode |time )?only
    optional: true
    when: *forward
    prepare: *in_eval_mode
    check: *the_same_again
    raising: excuses
    unless: *unsteady
    blames: '"forward"'
    impure: true
    chance: true
    any_input: true
    input: $self.eval(); $call; $call
    claim: *changes

  - name: state-dict
    tested: true
    spares_values: true
    library: torch
    on: use
    promised_by: *protocol
    when: *forward
    prepare: |
      $call
      twin = $new
      $self.eval()
      twin.eval()
      expected = $call
    given: {it is not steady in eval mode: 'gap($call, expected) == 0'}
    check: |
      twin.load_state_dict($self.state_dict())
      got = $on{twin}
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless: {it changes its arguments: changes_arguments()}
    doubt: {it leaves something out on purpose: 'member_source(r"persistent=False|cache")'}
    blames: '"state_dict"'
    impure: true
    chance: true
    any_input: true
    input: $call; twin = $new; twin.load_state_dict($self.state_dict()); $on{twin.eval()}
    claim: a module that has loaded its state_dict gives another result

  - name: module-works
    about: a module can be deep-copied, and loads its own state_dict
    spares_values: true
    library: torch
    on: [object, function]
    promised_by: *protocol
    when: is_module($self)
    over: {use: ["copy.deepcopy($self)", "$self.load_state_dict($self.state_dict())"]}
    check: $use
    raising: breaks
    unless:
      it refuses: refuses(error)
      its arguments cannot be copied: not copyable() or has_callbacks() or made_from_others()
    impure: true
    any_input: true
    input: $use
    claim: the module that it gives fails at $use

  - name: module-double
    about: .double() reaches every tensor of a module
    spares_values: true
    root: state-dict
    library: torch
    on: use
    promised_by: *protocol
    waiver: float32|single[- ]precision|quantiz
    when: *forward
    all: is_float($x, "torch")
    prepare: |
      expected = $call{$x.float()}
      $self.double()
    check: got = $call{$x.double()}
    impure: true
    chance: true
    blames: '"forward"'
    input: $self.double(); $call{$x.double()}
    claim: after .double() it raises on float64 input

  - name: module-device
    about: .to() moves every tensor of a module
    spares_values: true
    root: state-dict
    library: torch
    on: use
    promised_by: *protocol
    when: *forward
    all: is_array($x, "torch")
    prepare: $self.to("meta")
    check: got = $call{$x.to("meta")}
    unless:
      it needs the values, which the meta device does not have: not re.search("(?i)expected (all tensors|device)", str(error))
    doubt:
      nothing says that it works off the CPU: >-
        not any(torch.is_tensor(value) and value.ndim for part in $self.modules() for value in vars(part).values())
    impure: true
    chance: true
    blames: '"forward"'
    input: $self.to("meta"); $call{$x.to("meta")}
    claim: after .to() a tensor is still on the CPU

  - name: unit-spectral-norm
    about: after spectral normalization the largest singular value of a weight is 1
    tested: true
    library: torch
    on: function
    promised_by: the definition of spectral normalization
    when: >-
      named("((apply|add)_)?spectral_norm(aliz(e|ation))?") and type(first_argument()) is torch.nn.Linear
      and option("name", "weight") == "weight" and 0 <= option("eps.*", 0) <= 1e-6
      and min(first_argument().weight.shape) > 1
    prepare: |
      layer = $call
      for _ in range(300):  # each pass improves the estimate of the norm
          layer(torch.ones(layer.in_features))
      got = torch.linalg.matrix_norm(layer.weight, ord=2).item()
    check: assert abs(got - 1) < 0.01
    impure: true
    any_input: true
    shows: the norm of its weight
    claim: the largest singular value of the weight is not 1
