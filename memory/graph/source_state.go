package graph

// sourceState is what has happened to a source.
type sourceState struct {
	moved       int64
	lifetime    int64
	trusted     bool
	quarantined bool
	// lowered says that it is untrusted because someone took its trust away.
	lowered bool
}

func (v *View) sourceState(s SourceSeq) sourceState {
	if at := v.sourceStateAt[s]; at != 0 {
		return v.sourceStates[at]
	}
	return v.sources[s].state()
}

// editSourceState returns a source's state, which may be changed until the next call.
func (v *View) editSourceState(s SourceSeq) *sourceState {
	if v.sourceStateAt[s] == 0 {
		v.sourceStateAt[s] = int32(len(v.sourceStates))
		v.sourceStates = append(v.sourceStates, v.sources[s].state())
	}
	return &v.sourceStates[v.sourceStateAt[s]]
}

// state returns the state in which a source starts.
func (s *source) state() sourceState { return sourceState{moved: s.Revision, trusted: s.Trusted} }

func (v *View) markSource(m Mark) {
	state := v.editSourceState(m.Source)
	if m.Kind == LifetimeSet {
		state.lifetime = m.Amount
		return
	}
	state.moved = m.Revision
	switch m.Kind {
	case Trusted, Distrusted:
		state.trusted = m.Kind == Trusted
		state.lowered = m.Kind == Distrusted
	case Quarantined, Restored:
		state.quarantined = m.Kind == Quarantined
	default:
	}
}
