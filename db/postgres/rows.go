package postgres

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"stale/memory/access"
	"stale/memory/lists"
)

func renumbered[To, From ~int32](from []From) []To {
	return lists.Map(from, func(value From) To { return To(value) })
}

func retyped[To, From ~string](from []From) []To {
	return lists.Map(from, func(value From) To { return To(value) })
}

func orNull(moment time.Time) *time.Time {
	if moment.IsZero() {
		return nil
	}
	return &moment
}

func orNever(moment *time.Time) time.Time {
	if moment == nil {
		return time.Time{}
	}
	return moment.UTC()
}

// unlessMissing drops the error of a query that found no row.
func unlessMissing(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}

func orNoRecord(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return access.ErrNoRecord
	}
	return err
}

func inserted(rows int64, err error) error {
	if err == nil && rows == 0 {
		return access.ErrTaken
	}
	return err
}

func matched(rows int64, err error) error {
	if err == nil && rows == 0 {
		return access.ErrNoRecord
	}
	return err
}
