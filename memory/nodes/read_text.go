package nodes

import (
	"context"
	"unicode/utf8"

	"stale/memory"
	"stale/memory/lists"
)

// Part is one of a node's texts.
type Part string

const (
	PartContent Part = "content"
	PartQuote   Part = "quote"
	PartPayload Part = "payload"
	PartNote    Part = "note"
)

func (Part) Values() []string { return lists.Strings(PartContent, PartQuote, PartPayload, PartNote) }

// pieceBytes is the most that one answer holds, as JSON spells it.
const pieceBytes = 16000

type TextQuery struct {
	ID     string `json:"id"              jsonschema:"A node's id or ref."`
	Part   Part   `json:"part"            jsonschema:"Which of its texts."`
	Offset int    `json:"offset,omitzero" jsonschema:"The next_offset of the piece before."`
}

// TextPiece is a stretch of a text. NextOffset is zero on the last.
type TextPiece struct {
	Text       string `json:"text"`
	Tainted    bool   `json:"tainted"`
	TotalBytes int    `json:"total_bytes"`
	NextOffset int    `json:"next_offset,omitzero"`
}

// ReadText gives a text that is too long for one answer, a piece at a time.
func (s *Service) ReadText(ctx context.Context, caller memory.Caller, in TextQuery) (*TextPiece, error) {
	if err := memory.Authorize(caller, memory.Viewers, in); err != nil {
		return nil, err
	}
	node, err := s.Get(ctx, caller, memory.NodeQuery{ID: in.ID})
	if err != nil {
		return nil, err
	}
	whole := map[Part]string{
		PartContent: node.Content, PartQuote: node.Quote, PartPayload: string(node.Payload), PartNote: node.Note,
	}[in.Part]
	if in.Offset < 0 || in.Offset > len(whole) || in.Offset < len(whole) && !utf8.RuneStart(whole[in.Offset]) {
		return nil, memory.FieldErrorf(memory.Invalid, "offset",
			"offset is not one that Stale gave out. Pass next_offset as it came, or leave it out for the start.")
	}
	piece := &TextPiece{Text: whole[in.Offset:], Tainted: node.Tainted, TotalBytes: len(whole)}
	size := 0
	for at, r := range piece.Text {
		if size += spelledSize(r); size > pieceBytes {
			piece.Text = piece.Text[:at]
			piece.NextOffset = in.Offset + at
			break
		}
	}
	return piece, nil
}

// spelledSize is the most that a character takes in a JSON string.
func spelledSize(r rune) int {
	switch {
	case r == '"' || r == '\\' || r == '\n':
		return len(`\n`)
	case r < ' ':
		return len(`\u0000`)
	default:
		return utf8.RuneLen(r)
	}
}
