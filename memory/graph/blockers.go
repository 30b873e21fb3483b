package graph

// MaxBlockers is how many causes are spelled out with a path. All are counted.
const MaxBlockers = 50

// Blocker is one cause, with a shortest path from the action to it.
type Blocker struct {
	Reason Reason
	Path   []Seq
	Source SourceSeq
	// Thing is the thing that a recall holds. It is set only for ReasonHeld.
	Thing ThingSeq
}

// Blockers lists the nearest causes and counts them all.
type Blockers struct {
	Nearest []Blocker
	Total   int
}

// add counts a cause, and lists it if there is room. Only then does it ask for the path.
func (b *Blockers) add(cause Blocker, path func() []Seq) {
	b.Total++
	if b.Total <= MaxBlockers {
		cause.Path = path()
		b.Nearest = append(b.Nearest, cause)
	}
}

// explainer gathers the blockers of an action along a walk of its ancestry.
type explainer struct {
	Blockers

	firewall *Firewall
	walk     *walk
	// at is the position in the walk of the version that is being looked at.
	at int
	// A source or a thing is named once, at the nearest version that it blocks.
	namedSources map[SourceSeq]bool
	namedThings  map[ThingSeq]bool
}

// blockers lists what blocks an action, given a walk of its ancestry.
func (f *Firewall) blockers(w *walk) Blockers {
	v := f.view
	e := explainer{firewall: f, walk: w, namedSources: map[SourceSeq]bool{}, namedThings: map[ThingSeq]bool{}}
	if v.HasRun(e.action()) {
		e.add(Blocker{Reason: ReasonExecuted}, e.path)
	}
	for at, reached := range w.reached {
		own := v.flags.at(reached.Seq).own
		if at > 0 && own&blocking == 0 {
			continue
		}
		e.at = at
		for i := range blockRules {
			rule := &blockRules[i]
			if own&rule.flags != 0 || at == 0 && rule.applies != nil {
				e.explain(rule)
			}
		}
	}
	return e.Blockers
}

func (e *explainer) explain(rule *blockRule) {
	switch {
	case rule.explain != nil:
		rule.explain(e)
	case e.isOpen() && rule.applies(e.firewall, e.action()):
		e.add(Blocker{Reason: rule.reason}, e.path)
	}
}

// isOpen reports whether the action could still run.
func (e *explainer) isOpen() bool {
	return !e.firewall.view.HasRun(e.action()) && e.firewall.view.Current(e.action())
}

func (e *explainer) action() Seq { return e.walk.reached[0].Seq }

func (e *explainer) version() Seq { return e.walk.reached[e.at].Seq }

func (e *explainer) path() []Seq { return e.walk.path(e.at) }

func (e *explainer) addHolds() {
	for _, thing := range e.firewall.view.heldThings(e.version()) {
		if !e.namedThings[thing] {
			e.namedThings[thing] = true
			e.add(Blocker{Reason: ReasonHeld, Thing: thing}, e.path)
		}
	}
}

// addGone adds a version that has expired or is no longer current. If the action itself is not current, its ancestors are left out.
func (e *explainer) addGone() {
	v := e.firewall.view
	if e.at == 0 || v.Current(e.action()) {
		e.add(Blocker{Reason: v.goneReason(e.walk.reached[e.at]), Source: v.From(e.version())}, e.path)
	}
}

// addTaint names each tainted fact, since each can be endorsed alone. It names a quarantined writer only once.
func (e *explainer) addTaint() {
	v := e.firewall.view
	s := e.version()
	if v.taintedByOrigin(s) {
		e.namedSources[v.From(s)] = true
		e.add(Blocker{Reason: ReasonTainted, Source: v.From(s)}, e.path)
	}
	for _, by := range v.By(s) {
		if v.Quarantined(by) && !e.namedSources[by] {
			e.namedSources[by] = true
			e.add(Blocker{Reason: ReasonTainted, Source: by}, e.path)
		}
	}
}

func (e *explainer) addDispute() {
	e.add(Blocker{Reason: ReasonDisputed, Source: e.firewall.view.From(e.version())}, e.path)
}

func (e *explainer) addRepeats() {
	if !e.isOpen() {
		return
	}
	action := e.action()
	for other := range e.firewall.repeated(action) {
		e.add(Blocker{Reason: ReasonRepeat}, func() []Seq { return []Seq{action, other} })
	}
}

func (v *View) goneReason(r Reached) Reason {
	switch {
	case r.Depth > 0 || v.Current(r.Seq):
		return ReasonStale
	case v.Status(r.Seq) == StatusSuperseded:
		return ReasonSuperseded
	default:
		return ReasonRetracted
	}
}

// WhyNotValid explains what keeps any of the versions from being built on.
func (v *View) WhyNotValid(versions ...Seq) Blockers {
	w := v.ancestry(0, versions...)
	defer w.done()
	var blockers Blockers
	for at, r := range w.reached {
		if v.flags.at(r.Seq).own&lapsed != 0 {
			blockers.add(Blocker{Reason: v.goneReason(r), Source: v.From(r.Seq)}, func() []Seq { return w.path(at) })
		}
	}
	return blockers
}
