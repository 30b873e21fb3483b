package notion

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory/connect"
)

// rowsPrefix marks a picked place as a data source.
const rowsPrefix = "rows:"

type taskKind string

const (
	readPage     taskKind = "page"
	readBlocks   taskKind = "blocks"
	readDatabase taskKind = "database"
	readRows     taskKind = "rows"
	// finishPage notes that all of a page has been read.
	finishPage taskKind = "finish"
)

// task is one request's worth of work. The cursor of a pull is the stack of those that remain,
// so a rate limit or a restart costs one request however large the page.
type task struct {
	Kind   taskKind `json:"kind"`
	ID     string   `json:"id"`
	Cursor string   `json:"cursor,omitzero"`

	// Place is the page that a list of blocks is on. Edited and Editor are its last edit.
	Place  connect.Place  `json:"place,omitzero"`
	Edited time.Time      `json:"edited,omitzero"`
	Editor connect.Author `json:"editor,omitzero"`
	Quoted bool           `json:"quoted,omitzero"`
	// Headed says that the blocks are rows of a table with a header, which Heads holds once it is read.
	Headed bool     `json:"headed,omitzero"`
	Heads  []string `json:"heads,omitempty"`
	// Seen holds the blocks on the earlier pages of the list.
	Seen []string `json:"seen,omitempty"`

	// Since is the creation time at which a query of rows starts, and Newest the latest that it has met.
	Since  time.Time `json:"since,omitzero"`
	Newest time.Time `json:"newest,omitzero"`
}

// crawl works through tasks, and gathers what they find.
type crawl struct {
	workspace
	connect.Batch

	stack []task
	// onePage keeps to the page that an event is about.
	onePage bool
}

func (c *crawl) push(tasks ...task) {
	for _, next := range slices.Backward(tasks) {
		if !c.onePage || next.Kind == readBlocks || next.Kind == finishPage {
			c.stack = append(c.stack, next)
		}
	}
}

// readNote reads a note, including one that this batch has set and not yet stored.
func (c *crawl) readNote(ctx context.Context, key string, into any) error {
	if noted := c.Notes[key]; noted != "" {
		return connect.Decode([]byte(noted), into)
	}
	return c.ReadJSONNote(ctx, key, into)
}

// Pull goes through everything beneath a place on each run, since Notion's search lags and is
// incomplete. The blocks of a page that has not changed are not read again.
func (Connector) Pull(
	ctx context.Context, session *connect.Session, place connect.Place, cursor string,
) (connect.Page, error) {
	c := &crawl{workspace: workspace{session}}
	if err := connect.Decode([]byte(cmp.Or(cursor, "[]")), &c.stack); err != nil {
		return connect.Page{}, err
	}
	if len(c.stack) == 0 {
		c.push(firstTask(place))
	}
	if err := c.step(ctx); err != nil {
		return connect.Page{}, err
	}
	next, err := json.Marshal(c.stack)
	return connect.Page{Batch: c.Batch, Cursor: string(next), More: len(c.stack) > 0}, err
}

func firstTask(place connect.Place) task {
	if id, isRows := strings.CutPrefix(place.ID, rowsPrefix); isRows {
		return task{Kind: readRows, ID: id}
	}
	return task{Kind: readPage, ID: place.ID}
}

func (c *crawl) step(ctx context.Context) (err error) {
	next := c.stack[len(c.stack)-1]
	c.stack = c.stack[:len(c.stack)-1]
	switch next.Kind {
	case readPage:
		var p page
		err = c.ask(ctx, "/pages/"+url.PathEscape(next.ID), nil, &p)
		if err == nil {
			err = c.addPage(ctx, p)
		}
	case readBlocks:
		err = c.addBlocks(ctx, next)
	case readDatabase:
		err = c.addDatabase(ctx, next)
	case readRows:
		err = c.addRows(ctx, next)
	case finishPage:
		err = c.SetJSONNote("read "+next.ID, next.Edited)
	}
	if unavailable(err) {
		c.Skipped = append(
			c.Skipped,
			fmt.Sprintf("The %s %s could not be read, and may no longer be shared. %v", next.Kind, next.ID, err),
		)
		return nil
	}
	return err
}

// editSettleTime is how old an edit must be before its page counts as read: Notion rounds times down to the minute.
const editSettleTime = 2 * time.Minute

func (c *crawl) addPage(ctx context.Context, p page) error {
	var read time.Time
	editor, err := c.responsibleAuthor(ctx, p.Editor)
	err = cmp.Or(err, c.readNote(ctx, "read "+p.ID, &read))
	if err != nil {
		return err
	}
	blocks := task{Kind: readBlocks, ID: p.ID, Place: p.place(), Edited: p.Edited, Editor: editor}
	switch {
	case p.trashed():
		return c.deletePage(ctx, blocks)
	case read.Equal(p.Edited) && !c.onePage:
		return c.pushKnownChildren(ctx, p.ID)
	}
	if c.Now().Sub(p.Edited) > editSettleTime {
		c.push(task{Kind: finishPage, ID: p.ID, Edited: p.Edited})
	}
	c.push(blocks)
	return c.add(ctx, blocks, p.object, p.html())
}

func (c *crawl) addDatabase(ctx context.Context, database task) error {
	var found struct {
		Sources []object `json:"data_sources"`
	}
	err := c.ask(ctx, "/databases/"+url.PathEscape(database.ID), nil, &found)
	for _, source := range found.Sources {
		c.push(task{Kind: readRows, ID: source.ID})
	}
	return err
}

type rowQuery struct {
	paging

	Sorts  []rowSort  `json:"sorts"`
	Filter *rowFilter `json:"filter,omitzero"`
}

type rowSort struct {
	Timestamp string `json:"timestamp"`
	Direction string `json:"direction"`
}

type rowFilter struct {
	Timestamp string `json:"timestamp"`
	Created   struct {
		OnOrAfter time.Time `json:"on_or_after"`
	} `json:"created_time"`
}

// addRows reads the oldest first. Notion stops a query at 10,000 rows, so the next one starts from the last of them.
func (c *crawl) addRows(ctx context.Context, rows task) error {
	query := rowQuery{paging: paging{rows.Cursor, pageSize}, Sorts: []rowSort{{"created_time", "ascending"}}}
	if !rows.Since.IsZero() {
		query.Filter = &rowFilter{Timestamp: "created_time"}
		query.Filter.Created.OnOrAfter = rows.Since
	}
	var found list[page]
	if err := c.ask(ctx, "/data_sources/"+url.PathEscape(rows.ID)+"/query", query, &found); err != nil {
		return err
	}
	if last := len(found.Results) - 1; last >= 0 {
		rows.Newest = found.Results[last].Created
	}
	incomplete := found.Status.Type == "incomplete"
	switch {
	case found.Next != "" && found.Next != rows.Cursor:
		rows.Cursor = found.Next
		c.push(rows)
	case incomplete && rows.Newest.After(rows.Since):
		c.push(task{Kind: readRows, ID: rows.ID, Since: rows.Newest})
	case incomplete:
		c.Skipped = append(
			c.Skipped, "A database has more rows made in one minute than Notion will list, so some are left out.",
		)
		c.push(task{Kind: readRows, ID: rows.ID, Since: rows.Since.Add(time.Minute)})
	}
	for _, row := range found.Results {
		if row.Object != "page" {
			continue
		}
		if err := c.addPage(ctx, row); err != nil {
			return err
		}
	}
	return nil
}
