package files

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding/unicode"
)

// An Outlook message is a compound file with a stream for each property, named by its number and its type.
const (
	propertyStream   = "__substg1.0_"
	attachmentFolder = "__attach_version1.0_"
	fixedProperties  = "__properties_version1.0"

	subjectProperty       = "0037"
	senderNameProperty    = "0C1A"
	senderSMTPProperty    = "5D01"
	senderAddressProperty = "0C1F"
	textProperty          = "1000"
	htmlProperty          = "1013"
	fileNameProperty      = "3707"
	fileDataProperty      = "3701"
	contentIDProperty     = "3712"

	unicodeType, bytesType, localTextType = "001F", "0102", "001E"
	// submitTimeTag is the number and type of the time at which it was sent.
	submitTimeTag = 0x00390040
)

// properties holds the streams of a message or of one attachment, by name.
type properties map[string][]byte

func (p properties) text(property string) (string, error) {
	if wide := p[propertyStream+property+unicodeType]; wide != nil {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(wide)
		return lineEnds.Replace(strings.TrimRight(string(text), "\x00")), err
	}
	return decode(slices.Concat(p[propertyStream+property+localTextType], p[propertyStream+property+bytesType]))
}

// header is text for a name or a subject, which is left out if it cannot be read.
func (p properties) header(property string) string {
	text, _ := p.text(property)
	return headerText(text)
}

// sentAt looks among the properties of fixed size, which take 16 bytes each after a heading of 32.
func (p properties) sentAt() time.Time {
	const ticksPerSecond, secondsBefore1970 = 10_000_000, 11_644_473_600
	fixed := p[fixedProperties]
	for at := 32; at+16 <= len(fixed); at += 16 {
		if binary.LittleEndian.Uint32(fixed[at:]) == submitTimeTag {
			return time.Unix(int64(binary.LittleEndian.Uint64(fixed[at+8:])/ticksPerSecond)-secondsBefore1970, 0).UTC()
		}
	}
	return time.Time{}
}

// outlookFolders returns the message's properties under "", and each attachment's under its folder's name.
func outlookFolders(data []byte) (map[string]properties, error) {
	file, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(kindOutlook)
	}
	folders := map[string]properties{}
	size := int64(0)
	for _, stream := range file.File {
		folder := strings.Join(stream.Path, "/")
		if len(stream.Path) > 1 || folder != "" && !strings.HasPrefix(folder, attachmentFolder) ||
			stream.FileInfo().IsDir() {
			continue
		}
		size += stream.Size
		if stream.Size < 0 || size > int64(len(data)) {
			return nil, damaged(kindOutlook)
		}
		if folders[folder] == nil {
			folders[folder] = properties{}
		}
		if folders[folder][stream.Name], err = io.ReadAll(stream); err != nil {
			return nil, damaged(kindOutlook)
		}
	}
	if len(folders) > maxMailParts {
		return nil, tooLarge("The mail has more than %d parts.", maxMailParts)
	}
	return folders, nil
}

func readOutlook(ctx context.Context, data []byte, out *outline, document *Document) error {
	folders, err := outlookFolders(data)
	if err != nil {
		return err
	}
	message := folders[""]
	delete(folders, "")
	document.SentAt = message.sentAt()
	document.Author = message.header(senderNameProperty)
	address := cmp.Or(message.header(senderSMTPProperty), message.header(senderAddressProperty))
	if strings.Contains(address, "@") && address != document.Author {
		document.Author = strings.TrimSpace(document.Author + " <" + address + ">")
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		file := Attachment{
			baseName(folders[name].header(fileNameProperty)),
			folders[name][propertyStream+fileDataProperty+bytesType],
		}
		isLogo := folders[name].header(contentIDProperty) != "" && kindByName(file.Name) == kindPicture
		if len(file.Data) > 0 && !isLogo {
			document.Attachments = append(document.Attachments, file)
		}
	}
	subject := message.header(subjectProperty)
	writeSubject(subject, repeatSubject.MatchString(subject), out)
	page, err := message.text(htmlProperty)
	if page != "" {
		return readHTML(ctx, page, out)
	}
	text, textErr := message.text(textProperty)
	if text == "" {
		return cmp.Or(textErr, err)
	}
	out.verbatim(text)
	return nil
}
