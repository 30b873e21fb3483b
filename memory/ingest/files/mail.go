package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // Registers the character sets.
	"github.com/emersion/go-message/mail"
)

const (
	maxMailParts = 500
	maxMailDepth = 20
)

type mailReader struct {
	out         *outline
	attachments []Attachment
	parts       int
}

var (
	mboxLine      = regexp.MustCompile(`^(?:\x{feff})?(?:From [^:\s].*\n)?`)
	utf16Charset  = regexp.MustCompile(`(?i)(charset="?)(?:utf-16(?:le|be)?|unicode)\b`)
	repeatSubject = regexp.MustCompile(`(?i)^(?:re|fwd?|aw|wg|sv|tr|rv|enc|vb|antw|doorst)\s*:`)
)

func readMail(ctx context.Context, data []byte, out *outline, document *Document) error {
	entity, err := parseMail(data)
	if err != nil {
		return err
	}
	header := mail.Header{Header: entity.Header}
	from, _ := header.Text("From")
	if addresses, err := header.AddressList("From"); err == nil && len(addresses) == 1 {
		from = addresses[0].Address
		if addresses[0].Name != "" {
			from = addresses[0].Name + " <" + from + ">"
		}
	}
	id, _ := header.MessageID()
	document.Author = headerText(from)
	document.ExternalID = headerText(id)
	document.SentAt, _ = header.Date()

	subject, _ := header.Subject()
	repeats := RepeatsSubject(header)
	writeSubject(subject, repeats, out)
	before := out.size
	reader := mailReader{out: out}
	if err := reader.part(ctx, entity, 0); err != nil {
		return err
	}
	if out.size == before && !out.full() && len(reader.attachments) == 0 && !repeats {
		*out = outline{}
		out.paragraph(subject) // The subject is the whole message.
	}
	document.Attachments = reader.attachments
	return nil
}

func writeSubject(subject string, repeats bool, out *outline) {
	if repeats {
		out.quote(func() { out.paragraph(squeeze(subject)) }) // It is the earlier writer's, and may hold the old value.
	} else {
		out.heading(subject)
	}
}

// baseName drops the folders from an attachment's name.
func baseName(name string) string {
	return strings.TrimPrefix(headerText(path.Base("/"+strings.ReplaceAll(name, `\`, "/"))), "/")
}

// MailHeader returns the header of the mail itself, never that of one attached to it.
func MailHeader(data []byte) (mail.Header, error) {
	entity, err := parseMail(data)
	if err != nil {
		return mail.Header{}, err
	}
	return mail.Header{Header: entity.Header}, nil
}

// RepeatsSubject reports whether a mail answers or forwards another. Its text then opens with the subject, on one quoted line.
func RepeatsSubject(header mail.Header) bool {
	subject, _ := header.Subject()
	return repeatSubject.MatchString(subject) || header.Get("In-Reply-To") != "" || header.Get("References") != ""
}

// headerText leaves out a header too long to be a name or an id.
func headerText(value string) string {
	value = squeeze(printable(value))
	if len(value) > 1000 {
		return ""
	}
	return value
}

func parseMail(data []byte) (*message.Entity, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		// The whole file was saved as UTF-16, so a part that says so of itself is now UTF-8.
		text, err := decode(data)
		if err != nil {
			return nil, err
		}
		data = []byte(utf16Charset.ReplaceAllString(text, "${1}utf-8"))
	}
	if !bytes.Contains(bytes.TrimSpace(data), []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	entity, err := message.Read(bytes.NewReader(data[len(mboxLine.Find(data)):]))
	if err != nil && !message.IsUnknownCharset(err) ||
		!slices.ContainsFunc([]string{"From", "Subject", "Date", "Content-Type"}, entity.Header.Has) {
		return nil, damaged(kindMail)
	}
	return entity, nil
}

func (m *mailReader) part(ctx context.Context, entity *message.Entity, depth int) error {
	m.parts++
	if m.parts > maxMailParts || depth > maxMailDepth {
		return tooLarge("The mail has more than %d parts, or nests them more than %d deep.", maxMailParts, maxMailDepth)
	}
	media, parameters, _ := entity.Header.ContentType()
	media, _, _ = strings.Cut(strings.ToLower(media), ";")
	if parts := entity.MultipartReader(); parts != nil {
		return m.multipart(ctx, parts, media == "multipart/alternative", depth)
	}
	body, err := io.ReadAll(entity.Body)
	if err != nil {
		return damaged(kindMail)
	}
	disposition, _, _ := entity.Header.ContentDisposition()
	name, _ := (&mail.AttachmentHeader{Header: entity.Header}).Filename()
	name = baseName(name)
	attached := disposition == "attachment" || name != "" && depth > 0
	switch {
	case media == "message/rfc822" || strings.EqualFold(path.Ext(name), ".eml"):
		return m.enclosed(ctx, body, depth)
	case !attached && (media == "text/plain" || media == "text/html" || media == "text" || media == ""):
		text, err := decode(body)
		if err != nil {
			return err
		}
		if media == "text/html" {
			return readHTML(ctx, text, m.out)
		}
		if strings.EqualFold(parameters["format"], "flowed") {
			text = unflow(text, strings.EqualFold(parameters["delsp"], "yes"))
		}
		m.out.verbatim(text)
	// Signatures, delivery reports, logos and what another sender attached are not this sender's files.
	case strings.HasSuffix(media, "-signature"), strings.HasPrefix(media, "message/"), m.out.quoted > 0, len(body) == 0,
		disposition != "attachment" && isInline(media, name, entity.Header.Has("Content-Id")):
	default:
		m.attachments = append(m.attachments, Attachment{cmp.Or(name, "attachment"), body})
	}
	return nil
}

// multipart reads, of alternatives, the last that has text: the one that a mail program shows.
func (m *mailReader) multipart(ctx context.Context, parts message.MultipartReader, alternatives bool, depth int) error {
	start := *m.out
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) && errors.Unwrap(err) == nil {
			return nil
		} else if err != nil && !message.IsUnknownCharset(err) {
			return damaged(kindMail)
		}
		shown := *m.out
		if alternatives {
			*m.out = start
			m.out.blocks = slices.Clip(start.blocks)
		}
		if err := m.part(ctx, part, depth+1); err != nil {
			return err
		}
		if alternatives && m.out.size == start.size && !m.out.full() {
			*m.out = shown
		}
	}
}

// enclosed quotes an attached mail, so that its words are not taken for those of whoever passed it on.
func (m *mailReader) enclosed(ctx context.Context, data []byte, depth int) error {
	entity, err := parseMail(data)
	if err != nil {
		return err
	}
	m.out.quote(func() {
		from, _ := entity.Header.Text("From")
		subject, _ := entity.Header.Text("Subject")
		m.out.paragraph("From: " + from + "\nSubject: " + subject)
		err = m.part(ctx, entity, depth+1)
	})
	return err
}

// unflow joins the lines that format=flowed (RFC 3676) broke.
func unflow(text string, deleteSpace bool) string {
	var joined strings.Builder
	open := -1
	for line := range strings.SplitSeq(text, "\n") {
		words := strings.TrimLeft(line, ">")
		depth := len(line) - len(words)
		words = strings.TrimPrefix(words, " ")
		if depth != open || words == "-- " {
			joined.WriteString("\n" + strings.Repeat("> ", depth))
		}
		open = -1
		if strings.HasSuffix(words, " ") && words != "-- " {
			open = depth
			if deleteSpace {
				words = words[:len(words)-1]
			}
		}
		joined.WriteString(words)
	}
	return joined.String()
}

// isInline reports whether a part belongs to the mail's body: a picture that it refers to, or a text with no name.
func isInline(media, name string, hasContentID bool) bool {
	if strings.HasPrefix(media, "image/") {
		return hasContentID
	}
	return name == "" && strings.HasPrefix(media, "text/")
}
