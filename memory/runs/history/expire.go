package history

import (
	"context"
	"time"

	"stale/memory/background"
)

// Lifetime is how long an observation keeps its input and its result.
const Lifetime = 30 * 24 * time.Hour

// Expire drops the texts of the observations that have outlived Lifetime, in every workspace. Their sources and
// digests stay, and so do the records that something rests on, which are in the ledger.
func (s *Service) Expire(ctx context.Context) error {
	const atOnce = 1000
	before := s.engine.Now().Add(-Lifetime)
	for {
		expired, err := s.store.ExpireSteps(ctx, before, atOnce)
		if err != nil || expired < atOnce {
			return err
		}
	}
}

// Jobs expires observations when a server starts, and then every hour.
func (s *Service) Jobs() []background.Job {
	return []background.Job{background.Periodic("expire_observations", time.Hour, s.Expire)}
}
