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
	if state, stored := v.sourceStates.at(s); stored {
		return *state
	}
	return v.firstSourceState(s)
}

func (v *View) firstSourceState(s SourceSeq) sourceState {
	return sourceState{moved: v.sources[s].Revision, trusted: v.sources[s].Trusted}
}

func (v *View) editSourceState(s SourceSeq) *sourceState {
	return v.sourceStates.edit(s, v.firstSourceState)
}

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
