package postgres

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stale/db/postgres/queries"
	"stale/memory"
	"stale/memory/connect"
	"stale/memory/lists"
)

func (s *Store) SaveIntegration(ctx context.Context, r *connect.Record) error {
	settings, err := json.Marshal(r.Settings)
	if err != nil {
		return err
	}
	return s.queries(ctx).SaveIntegration(ctx, queries.SaveIntegrationParams{
		ID:             r.ID,
		WorkspaceID:    r.Workspace,
		Type:           r.Type,
		Name:           r.Name,
		Trust:          string(r.Trust),
		Settings:       settings,
		Sealed:         r.Sealed,
		ListeningUntil: orNull(r.ListeningUntil),
		CreatedAt:      r.CreatedAt,
	})
}

func integrationOf(row queries.Integration) (*connect.Record, error) {
	record := &connect.Record{
		ID:             row.ID,
		Workspace:      row.WorkspaceID,
		Type:           row.Type,
		Name:           row.Name,
		Trust:          memory.Trust(row.Trust),
		Sealed:         row.Sealed,
		ListeningUntil: orNever(row.ListeningUntil),
		RefusedAt:      orNever(row.RefusedAt),
		CreatedAt:      row.CreatedAt,
		Picked:         row.Picked,
		Refusal:        row.Refusal,
	}
	return record, json.Unmarshal(row.Settings, &record.Settings)
}

func (s *Store) Integration(ctx context.Context, id string) (*connect.Record, error) {
	row, err := s.queries(ctx).Integration(ctx, id)
	if err != nil {
		return nil, unlessMissing(err)
	}
	return integrationOf(row)
}

func (s *Store) LockIntegration(ctx context.Context, workspace, id string) error {
	return s.queries(ctx).LockIntegration(ctx, queries.LockIntegrationParams{ID: id, WorkspaceID: workspace})
}

func (s *Store) Integrations(ctx context.Context, workspace string) ([]*connect.Record, error) {
	rows, err := s.queries(ctx).Integrations(ctx, workspace)
	records := make([]*connect.Record, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		records[i], err = integrationOf(rows[i])
	}
	return records, err
}

func (s *Store) DeleteIntegration(ctx context.Context, id string) error {
	return s.queries(ctx).DeleteIntegration(ctx, id)
}

func (s *Store) NoteRefusal(ctx context.Context, id, refusal string, now time.Time) error {
	return s.queries(ctx).NoteRefusal(ctx, queries.NoteRefusalParams{ID: id, Refusal: refusal, Now: now})
}

func (s *Store) ClearRefusal(ctx context.Context, id string) error {
	return s.queries(ctx).ClearRefusal(ctx, id)
}

func (s *Store) ReplaceSealed(ctx context.Context, id string, old, sealed []byte) (bool, error) {
	replaced, err := s.queries(ctx).ReplaceSealed(ctx, queries.ReplaceSealedParams{ID: id, Old: old, Sealed: sealed})
	return replaced > 0, err
}

func (s *Store) IntegrationNote(ctx context.Context, id, key string) (string, error) {
	value, err := s.queries(ctx).IntegrationNote(ctx, queries.IntegrationNoteParams{IntegrationID: id, Key: key})
	return string(value), unlessMissing(err)
}

func (s *Store) SaveIntegrationNotes(ctx context.Context, id string, notes map[string]string) (err error) {
	for key, value := range notes {
		if value == "" {
			err = s.queries(ctx).DeleteIntegrationNote(ctx, queries.DeleteIntegrationNoteParams{IntegrationID: id, Key: key})
		} else {
			q := s.queries(ctx)
			err = q.SaveIntegrationNote(
				ctx, queries.SaveIntegrationNoteParams{IntegrationID: id, Key: key, Value: []byte(value)},
			)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) AddPlaces(ctx context.Context, id string, places []connect.Place) error {
	for _, place := range places {
		q := s.queries(ctx)
		if err := q.AddPlace(
			ctx, queries.AddPlaceParams{IntegrationID: id, ID: place.ID, Name: place.Name, URL: place.URL},
		); err != nil {
			return err
		}
	}
	return s.queries(ctx).MarkPicked(ctx, id)
}

func (s *Store) DeletePlace(ctx context.Context, id, place string) error {
	return s.queries(ctx).DeletePlace(ctx, queries.DeletePlaceParams{IntegrationID: id, ID: place})
}

func (s *Store) Feeds(ctx context.Context, id string) ([]connect.Feed, error) {
	rows, err := s.queries(ctx).Places(ctx, id)
	return lists.Map(rows, func(row queries.IntegrationPlace) connect.Feed {
		return connect.Feed{
			Place: connect.Place{
				ID:   row.ID,
				Name: row.Name,
				URL:  row.URL,
			},
			Cursor:     string(row.Cursor),
			Messages:   int(row.Messages),
			PulledAt:   orNever(row.PulledAt),
			CaughtUpAt: orNever(row.CaughtUpAt),
		}
	}), err
}

func (s *Store) AdvanceFeed(ctx context.Context, id, place string, page connect.Page, stored int, now time.Time) error {
	return s.queries(ctx).AdvancePlace(ctx, queries.AdvancePlaceParams{
		IntegrationID: id, ID: place, Cursor: []byte(page.Cursor), More: page.More, Messages: int64(stored), Now: now,
	})
}

func (s *Store) AddDelivery(ctx context.Context, id, key string, delivery connect.Delivery) (bool, error) {
	header, err := json.Marshal(delivery.Header, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return false, err
	}
	q := s.queries(ctx)
	added, err := q.AddDelivery(
		ctx,
		queries.AddDeliveryParams{
			IntegrationID: id,
			Key:           key,
			Header:        header,
			Body:          delivery.Body,
			ReceivedAt:    delivery.ReceivedAt,
		},
	)
	return added > 0, err
}

func (s *Store) NextDelivery(ctx context.Context, id string, after int64) (*connect.StoredDelivery, error) {
	row, err := s.queries(ctx).NextDelivery(ctx, queries.NextDeliveryParams{IntegrationID: id, Number: after})
	if err != nil {
		return nil, unlessMissing(err)
	}
	delivery := &connect.StoredDelivery{
		Delivery: connect.Delivery{Body: row.Body, ReceivedAt: row.ReceivedAt},
		Key:      row.Key,
		Number:   row.Number,
	}
	return delivery, json.Unmarshal(row.Header, &delivery.Header)
}

func (s *Store) CloseDelivery(ctx context.Context, id, key string) error {
	return s.queries(ctx).CloseDelivery(ctx, queries.CloseDeliveryParams{IntegrationID: id, Key: key})
}

func (s *Store) ForgetDeliveries(ctx context.Context, before time.Time) error {
	return s.queries(ctx).ForgetDeliveries(ctx, before)
}

func (s *Store) AddArchive(ctx context.Context, id string, data []byte) (bool, error) {
	added, err := s.queries(ctx).AddArchive(ctx, queries.AddArchiveParams{IntegrationID: id, Data: data})
	return added > 0, err
}

func (s *Store) Archive(ctx context.Context, id string) (data []byte, cursor string, err error) {
	row, err := s.queries(ctx).Archive(ctx, id)
	return row.Data, string(row.Cursor), unlessMissing(err)
}

func (s *Store) AdvanceArchive(ctx context.Context, id string, page connect.Page) error {
	if !page.More {
		return s.queries(ctx).DeleteArchive(ctx, id)
	}
	return s.queries(ctx).AdvanceArchive(ctx, queries.AdvanceArchiveParams{IntegrationID: id, Cursor: []byte(page.Cursor)})
}
