package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stale/memory/erase"
	"stale/memory/ingest/files"
)

// Part is what comes with a message but may be someone else's: its quotes, or one of its files.
type Part struct {
	// Key is unique within the message.
	Key    string
	Author Author
	Text   string
	// File is fetched only the first time that its Version is seen.
	File *RemoteFile
}

type RemoteFile struct {
	Name, Version string
	Fetch         func() ([]byte, error)
}

// PassedOn stands for whoever first said what the author quotes or forwards. It is never of the team.
func PassedOn(by Author) Author {
	return Author{ID: "via:" + by.ID, Name: erase.PassedOnBy + cmp.Or(by.Name, "someone")}
}

// withoutName drops the name before an author is stored in a note, because erasure does not reach notes.
// The name stays if there is no id.
func (a Author) withoutName() Author {
	if a.ID != "" {
		a.Name = ""
	}
	return a
}

// withNameFrom restores the name of an author from a note, if they are the message's author or its PassedOn.
func (a Author) withNameFrom(by Author) Author {
	for _, known := range []Author{by, PassedOn(by)} {
		if a.Name == "" && a.ID == known.ID {
			a.Name = known.Name
		}
	}
	return a
}

// Quotes returns the part that holds what the author quoted, if there is any.
func Quotes(by Author, text string) []Part {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	return []Part{{Key: "quoted", Author: PassedOn(by), Text: text}}
}

// AddWithParts adds a message, and a message for each part. An edit that leaves out a part, or
// all of the text, deletes it; a deletion takes the parts too.
func (b *Batch) AddWithParts(ctx context.Context, session *Session, whole Message, parts []Part) error {
	changed := whole.Deleted || !whole.EditedAt.IsZero()
	own := whole
	own.Text = strings.TrimSpace(own.Text)
	if own.Text == "" || own.Deleted {
		own.Text = ""
		own.Deleted = true
	}
	if changed || !own.Deleted {
		b.Messages = append(b.Messages, own)
	}
	known := map[string]Author{}
	if changed || len(parts) > 0 {
		if err := session.ReadJSONNote(ctx, "parts "+whole.ID, &known); err != nil {
			return err
		}
	}
	present := map[string]Author{}
	for _, part := range parts {
		if whole.Deleted {
			known[part.Key] = part.Author.withoutName()
		} else if _, repeated := present[part.Key]; !repeated {
			present[part.Key] = part.Author.withoutName()
			if err := b.addPart(ctx, session, whole, part); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		if _, kept := present[key]; changed && !kept {
			gone := whole.part(key, known[key].withNameFrom(whole.Author))
			// Only the team can take back the team's words without review.
			gone.Deleted = true
			if gone.Author.Team {
				gone.Author = whole.Author
			}
			b.Messages = append(b.Messages, gone)
			b.SetNote("file "+gone.ID, "")
		}
	}
	if len(present)+len(known) == 0 {
		return nil
	}
	// No part is forgotten, since this may be a late copy, which deletes nothing.
	maps.Copy(known, present)
	return b.SetJSONNote("parts "+whole.ID, known)
}

func (m Message) part(key string, author Author) Message {
	return Message{
		ID:       m.ID + "/" + key,
		Place:    m.Place,
		Author:   author,
		URL:      m.URL,
		SentAt:   m.SentAt,
		EditedAt: m.EditedAt,
	}
}

func (b *Batch) addPart(ctx context.Context, session *Session, whole Message, part Part) error {
	message := whole.part(part.Key, part.Author)
	message.Text = part.Text
	if file := part.File; file != nil {
		version := "v" + file.Version
		if fetched, err := session.ReadNote(ctx, "file "+message.ID); err != nil || fetched == version {
			return err
		}
		data, err := file.Fetch()
		if _, throttled := errors.AsType[*RateLimitError](err); throttled || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		if err != nil {
			b.Skipped = append(
				b.Skipped,
				fmt.Sprintf("The file %.80q in %s could not be fetched. %v", file.Name, whole.Place.Name, err),
			)
			return nil
		}
		message.Attachments = []files.Attachment{{Name: file.Name, Data: data}}
		b.SetNote("file "+message.ID, version)
	}
	b.Messages = append(b.Messages, message)
	return nil
}

// IsFull reports whether the batch holds enough in files to be stored before more are fetched.
// Reading the same page again then gets further, since AddWithParts fetches a file once.
func (b *Batch) IsFull() bool {
	size := 0
	for _, message := range b.Messages {
		for _, file := range message.Attachments {
			size += len(file.Data)
		}
	}
	return size >= MaxAnswer/2
}
