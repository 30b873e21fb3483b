package engine

import (
	"stale/memory/graph"
	"stale/memory/ledger"
	"stale/memory/lists"
)

// erase adds an entry's erasure to the patches. Doing it twice does no harm, so an interrupted one starts again.
func (p *projector) erase(e ledger.Erasure) error {
	if err := eraseEach(p, e.Sources, &p.patch.Erase.Sources); err != nil {
		return err
	}
	if err := eraseEach(p, e.Versions, &p.patch.Erase.Versions); err != nil {
		return err
	}
	if err := eraseEach(p, e.Things, &p.patch.Erase.Things); err != nil {
		return err
	}
	shortened := lists.Map(e.Reasons, func(left ledger.Remainder) graph.Seq { return left.Version })
	if err := eraseEach(p, shortened, &p.patch.EraseNotes); err != nil {
		return err
	}
	return eraseEach(p, e.Marks, &p.patch.Erase.Marks)
}

func eraseEach[T any](p *projector, records []T, inPatch *[]T) error {
	for _, record := range records {
		if err := p.makeRoom(0); err != nil {
			return err
		}
		*inPatch = append(*inPatch, record)
	}
	return nil
}
