package engine

import (
	"context"
	"fmt"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/errgroup"
)

// stage stores the plan in the place of the first part, and the other parts under their numbers. Claims may be waiting,
// so it uses every core, and compresses what Postgres would take long to write.
func (e *Engine) stage(ctx context.Context, workspace string, p *plan, parts []part) error {
	encoded := make([][]byte, len(parts))
	var encoders errgroup.Group
	encoders.SetLimit(runtime.GOMAXPROCS(0))
	for i := range parts {
		var staged any = &parts[i]
		if i == 0 {
			staged = p
		}
		encoders.Go(func() error {
			plain, err := json.Marshal(staged)
			// The encoder's own buffer is as long as its input.
			encoded[i] = append([]byte(nil), s2.Encode(nil, plain)...)
			return err
		})
	}
	if err := encoders.Wait(); err != nil {
		return err
	}
	return e.ledger.StageParts(ctx, workspace, p.ID, encoded)
}

func (tx *Tx) readStaged(plan string, number int, into any) error {
	staged, err := tx.engine.ledger.StagedPart(tx.Ctx, tx.Caller.WorkspaceID, plan, number)
	if err == nil {
		staged, err = s2.Decode(nil, staged)
	}
	if err != nil {
		return fmt.Errorf("read part %d of a large write: %w", number, err)
	}
	return json.Unmarshal(staged, into)
}
