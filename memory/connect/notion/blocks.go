package notion

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

// children is what was last found in a page or a block: the work, if any, that each child leads to.
// Notion lists only what is there now, so this is how a deletion is noticed.
type children map[string]taskKind

func (c *crawl) children(ctx context.Context, parent string) (children, error) {
	known := children{}
	err := c.readNote(ctx, "children "+parent, &known)
	return known, err
}

func (known children) ids() []string { return slices.Sorted(maps.Keys(known)) }

func (b block) nextTask() taskKind {
	switch {
	case b.Type == "child_page":
		return readPage
	case b.Type == "child_database":
		return readDatabase
	case b.HasChildren && b.content.SyncedFrom == nil:
		// A synced copy is left to the page that has the original.
		return readBlocks
	default:
		return ""
	}
}

func (c *crawl) addBlocks(ctx context.Context, parent task) error {
	var found list[jsontext.Value]
	if err := c.ask(ctx, paged("/blocks/"+url.PathEscape(parent.ID)+"/children", parent.Cursor), nil, &found); err != nil {
		return err
	}
	known, err := c.children(ctx, parent.ID)
	if err != nil {
		return err
	}
	var next []task
	for _, raw := range found.Results {
		b, err := decodeBlock(raw)
		parent.Seen = append(parent.Seen, b.ID)
		if err != nil {
			c.Skipped = append(c.Skipped, "A block of "+parent.Place.Name+" is not in a form that Stale knows.")
			continue
		}
		inner := task{
			Kind:   b.nextTask(),
			ID:     b.ID,
			Place:  parent.Place,
			Edited: parent.Edited,
			Editor: parent.Editor,
			Headed: b.content.Headed,
		}
		inner.Quoted = parent.Quoted || b.Type == "quote"
		// A block that has lost all its children is listed once more, to delete them.
		if known[b.ID] == readBlocks {
			inner.Kind = readBlocks
		}
		known[b.ID] = b.nextTask()
		if inner.Kind != "" {
			next = append(next, inner)
		}
		if parent.Headed && parent.Heads == nil {
			parent.Heads = b.row()
		} else if inner.Kind != readPage && inner.Kind != readDatabase {
			if err := c.add(ctx, inner, b.object, b.html(parent.Heads)); err != nil {
				return err
			}
		}
	}
	if found.Next != "" && found.Next != parent.Cursor {
		parent.Cursor = found.Next
		next = append(next, parent)
	} else if err := c.dropUnseen(ctx, parent, known); err != nil {
		return err
	}
	c.push(next...)
	return c.SetJSONNote("children "+parent.ID, known)
}

// add makes a message of a block, or of a page's properties.
func (c *crawl) add(ctx context.Context, in task, o object, html string) error {
	var before state
	if err := c.readNote(ctx, "said "+o.ID, &before); err != nil || html == "" && before.At.IsZero() {
		return err
	}
	author, err := c.responsibleAuthor(ctx, o.Editor, o.Creator)
	if err != nil {
		return err
	}
	if in.Quoted {
		author = connect.PassedOn(author)
	}
	message := in.message(o.ID)
	message.Author = author
	message.SentAt = o.Created
	// A block that comes back keeps its old time, which would put it before its own deletion.
	if at := latest(o.Edited, before.At); !before.At.IsZero() || at.After(o.Created) {
		message.EditedAt = at
	}
	if err := c.AddHTML(ctx, c.Session, message, html); err != nil {
		return err
	}
	return c.SetJSONNote("said "+o.ID, state{At: latest(o.Edited, before.At)})
}

// state is when a block's last message was dated, and whether that message deleted it.
type state struct {
	At   time.Time `json:"at"`
	Gone bool      `json:"gone,omitzero"`
}

func latest(a, b time.Time) time.Time {
	return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare)
}

func (t task) message(id string) connect.Message {
	message := connect.Message{ID: id, Place: t.Place, URL: t.Place.URL}
	if id != t.Place.ID && message.URL != "" {
		message.URL += "#" + strings.ReplaceAll(id, "-", "")
	}
	return message
}

// dropUnseen deals with what is no longer in a list that has been read to its end.
func (c *crawl) dropUnseen(ctx context.Context, parent task, known children) error {
	unseen := maps.Clone(known)
	for _, id := range parent.Seen {
		delete(unseen, id)
	}
	for _, id := range unseen.ids() {
		// It may only have been moved, to where it is read in its turn.
		var now object
		err := c.ask(ctx, "/blocks/"+url.PathEscape(id), nil, &now)
		delete(known, id)
		if err != nil && !unavailable(err) {
			return err
		}
		if unseen[id] == readPage {
			c.push(task{Kind: readPage, ID: id})
		} else if err != nil || now.trashed() {
			if err := c.delete(ctx, parent, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *crawl) deletePage(ctx context.Context, page task) error {
	return cmp.Or(c.delete(ctx, page, page.ID), c.SetJSONNote("read "+page.ID, time.Time{}))
}

// delete removes a block and all within it, in the name of the page's last editor. A page within it is checked later,
// as a task of its own.
func (c *crawl) delete(ctx context.Context, in task, id string) error {
	var before state
	known, err := c.children(ctx, id)
	err = cmp.Or(err, c.readNote(ctx, "said "+id, &before))
	if err != nil {
		return err
	}
	if !before.At.IsZero() && !before.Gone {
		message := in.message(id)
		message.Author = in.Editor
		message.EditedAt = latest(in.Edited, before.At)
		message.Deleted = true
		err = cmp.Or(c.AddWithParts(ctx, c.Session, message, nil), c.SetJSONNote("said "+id, state{message.EditedAt, true}))
	}
	for _, child := range known.ids() {
		if known[child] == readPage {
			c.push(task{Kind: readPage, ID: child})
		} else {
			err = cmp.Or(err, c.delete(ctx, in, child))
		}
	}
	return err
}

// pushKnownChildren goes on to the pages and databases within a page that has not changed, since they change without it.
func (c *crawl) pushKnownChildren(ctx context.Context, parent string) error {
	known, err := c.children(ctx, parent)
	for _, id := range known.ids() {
		switch known[id] {
		case readPage, readDatabase:
			c.push(task{Kind: known[id], ID: id})
		case readBlocks:
			err = cmp.Or(err, c.pushKnownChildren(ctx, id))
		default:
		}
	}
	return err
}
