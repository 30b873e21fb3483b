package postgres

import "context"

// NoteSecretKey records the key that a server starts with, and reports whether the server before it had another.
func (s *Store) NoteSecretKey(ctx context.Context, fingerprint string) (differs bool, err error) {
	err = s.Exclusively(ctx, "secret key", func() error {
		others, err := s.queries(ctx).SwapSecretKey(ctx, fingerprint)
		differs = len(others) > 0
		return err
	})
	return differs, err
}
