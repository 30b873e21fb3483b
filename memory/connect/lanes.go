package connect

import (
	"archive/zip"
	"context"
	"errors"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/ingest/files"
)

// deliveryRetryTime is how long a delivery that keeps failing is tried, unless the credentials are at fault.
const deliveryRetryTime = 3 * 24 * time.Hour

// readDeliveries reads stored deliveries in the order they came. One that fails stays for the next run, and holds up
// no other.
func (r *run) readDeliveries(ctx context.Context) error {
	receiver, _ := r.in.connector.(Receiver)
	var failed runFailures
	for after := int64(0); ; {
		delivery, err := r.store.NextDelivery(ctx, r.in.ID, after)
		switch {
		case err != nil:
			return memory.AsError(err)
		case delivery == nil && after == 0:
			return errIdle
		case delivery == nil:
			return failed.err()
		}
		after = delivery.Number
		read := func(ctx context.Context) (Batch, error) { return receiver.Read(ctx, r.session, delivery.Delivery) }
		batch, err := askConnector(ctx, r, read)
		if r.givesUpOn(ctx, delivery, err) {
			batch = Batch{Skipped: []string{r.in.explain(err)}}
			err = nil
		}
		if err == nil {
			err = r.storeBatch(
				ctx, batch,
				func(ctx context.Context, _ int) error { return r.store.CloseDelivery(ctx, r.in.ID, delivery.Key) },
			)
		}
		if failed.note(ctx, err) {
			return failed.err()
		}
	}
}

// givesUpOn reports whether a delivery that could not be read is skipped instead of being tried again.
func (r *run) givesUpOn(ctx context.Context, delivery *StoredDelivery, err error) bool {
	if _, unreadable := errors.AsType[*UnreadableError](err); unreadable {
		return true
	}
	if err == nil || endsRun(ctx, err) {
		return false
	}
	return r.lease.Failures > 0 && r.memory.Now().Sub(delivery.ReceivedAt) > deliveryRetryTime
}

// pull gives the places a page each in turn, so that one long history does not keep the others waiting.
func (r *run) pull(ctx context.Context) error {
	if len(r.feeds) == 0 {
		return errIdle
	}
	puller, err := r.in.puller()
	if err != nil {
		return err
	}
	// Some services answer a search with nothing, rather than refuse bad credentials.
	test := func(ctx context.Context) (string, error) { return puller.Test(ctx, r.session) }
	if _, err := askConnector(ctx, r, test); err != nil {
		return err
	}
	var failed runFailures
	waiting := slices.SortedStableFunc(
		slices.Values(r.feeds), func(a, b Feed) int { return a.PulledAt.Compare(b.PulledAt) },
	)
	for ; len(waiting) > 0; waiting = waiting[1:] {
		feed := waiting[0]
		page, err := r.readAndStorePage(ctx, feed.Cursor,
			func(ctx context.Context) (Page, error) { return puller.Pull(ctx, r.session, feed.Place, feed.Cursor) },
			func(ctx context.Context, page Page, stored int) error {
				return r.store.AdvanceFeed(ctx, r.in.ID, feed.ID, page, stored, r.memory.Now())
			})
		if err != nil && failed.note(ctx, Failed(err, "%s: %s", feed.Name, r.in.explain(err))) {
			break
		}
		feed.Cursor = page.Cursor
		if err == nil && page.More {
			waiting = append(waiting, feed)
		}
	}
	return failed.err()
}

func (r *run) importArchive(ctx context.Context) error {
	importer, _ := r.in.connector.(Importer)
	data, cursor, err := r.store.Archive(ctx, r.in.ID)
	if err != nil {
		return memory.AsError(err)
	}
	if data == nil {
		return errIdle
	}
	archive, err := openArchive(data)
	for page := (Page{Cursor: cursor, More: true}); err == nil && page.More; {
		page, err = r.readAndStorePage(ctx, page.Cursor,
			func(ctx context.Context) (Page, error) { return importer.Import(ctx, r.session, archive, page.Cursor) },
			func(ctx context.Context, page Page, _ int) error { return r.store.AdvanceArchive(ctx, r.in.ID, page) })
	}
	if _, unreadable := errors.AsType[*UnreadableError](err); unreadable {
		return r.storeBatch(ctx, Batch{Skipped: []string{"The rest of the archive: " + err.Error()}},
			func(ctx context.Context, _ int) error { return r.store.AdvanceArchive(ctx, r.in.ID, Page{}) })
	}
	return err
}

func openArchive(data []byte) (*zip.Reader, error) {
	archive, err := files.OpenArchive(data)
	if memory.TooLarge.Is(err) {
		return nil, Unreadable("%s", err)
	} else if err != nil {
		return nil, Unreadable("The file is not a zip archive. Upload the export as it was downloaded.")
	}
	return archive, nil
}

// readAndStorePage reads the page at a cursor, and stores it together with the cursor that follows.
func (r *run) readAndStorePage(
	ctx context.Context, cursor string, read func(context.Context) (Page, error),
	advance func(context.Context, Page, int) error,
) (Page, error) {
	page, err := askConnector(ctx, r, read)
	if err != nil {
		return page, err
	}
	if page.More && page.Cursor == cursor {
		return page, Failed(nil, "%s keeps answering with the same page.", r.in.info.Title)
	}
	return page, r.storeBatch(
		ctx,
		page.Batch,
		func(ctx context.Context, stored int) error { return advance(ctx, page, stored) },
	)
}
