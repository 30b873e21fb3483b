// Package connect keeps memory current from outside services. A Connector turns one service's
// events into Messages. Storing, sources, scheduling and retrying are done here, once.
package connect

import (
	"context"
	"io/fs"
	"net/http"
	"time"

	"stale/memory/ingest/files"
)

// Connector serves every integration of its kind, so it keeps no state. It also implements
// whichever of Receiver, Puller and Importer its service allows.
type Connector interface {
	Kind() Kind
}

// Receiver takes what a service posts to an integration's hook.
type Receiver interface {
	// Verify answers at once and calls nothing. It returns ErrUnsigned for a delivery that is not
	// the service's. It is never called while the integration has no secret.
	Verify(session *Session, delivery Delivery) (Verification, error)
	// Read runs later, in a job, and may call the service. An error means trying again, unless it is Unreadable.
	Read(ctx context.Context, session *Session, delivery Delivery) (Batch, error)
}

// SecretReceiver is a Receiver whose service chooses the secret, and posts it once, unsigned.
type SecretReceiver interface {
	// Secret returns the secret that the delivery offers, or "". It is asked only while an admin is waiting for one.
	Secret(delivery Delivery) string
}

// Puller asks a service for what was said. It is called only once every ForPull field is filled.
type Puller interface {
	// Test checks the credentials, and says in a few words whose they are. It also runs before each pull.
	Test(ctx context.Context, session *Session) (account string, err error)
	// Places lists one page of what an admin can pick. The last page's next is "".
	Places(ctx context.Context, session *Session, cursor string) (places []Place, next string, err error)
	// Pull reads one page of a picked place. The cursor is "" at first, and then the last one
	// returned, in this run or an earlier one. After an error, the same cursor comes again.
	Pull(ctx context.Context, session *Session, place Place, cursor string) (Page, error)
}

// Searcher is a Puller whose service can hold too much to list while an admin waits. Its Places are only the first few.
type Searcher interface {
	// Search returns places that have the query in their name, or as their id. More says that it left some out.
	Search(ctx context.Context, session *Session, query string) (places []Place, more bool, err error)
}

// Importer reads a zip archive that a service exported, a page at a time, with a cursor as in Pull.
type Importer interface {
	Import(ctx context.Context, session *Session, archive fs.FS, cursor string) (Page, error)
}

// Delivery is one request to a hook. Read sees only the headers that its Kind names.
type Delivery struct {
	Header     http.Header
	Body       []byte
	ReceivedAt time.Time
}

// Verification is what to do with a verified delivery.
type Verification struct {
	// Key is the same for each repeat of a delivery. It defaults to a digest of the body.
	Key string
	// Ignore acknowledges the delivery without storing it, as for a handshake or a ping.
	Ignore bool
	// Reply is the plain text of the answer, such as a challenge.
	Reply string
}

// Batch is stored all at once.
type Batch struct {
	Messages []Message
	// Skipped says, for an admin, why each item that could not be read was left out.
	Skipped []string
	// Notes are kept for Session.ReadNote. An empty value forgets its key.
	Notes map[string]string
}

// Page is a Batch of bounded size, stored together with the cursor that follows it.
type Page struct {
	Batch

	Cursor string
	// More asks for the next page now. Otherwise the next run starts from Cursor.
	More bool
}

// Place is where people speak: a channel, repository, project, page, mailbox or mail thread.
type Place struct {
	// ID survives a rename, and differs between any two sites or accounts of the service.
	ID   string `json:"id"`
	Name string `json:"name"`
	URL  string `json:"url,omitzero"`
}

// Author is whoever is responsible for the text as it now stands. After an outsider's edit, that is the outsider.
type Author struct {
	// ID is the service's id for them, or a mail address in lower case. Without one, nobody is of the team.
	ID   string
	Name string
	// Domain is a mail address's, in lower case.
	Domain string
	// Team says that the service vouches for them as one of the team, in this place.
	Team bool
}

// Message is something said, edited or deleted. Sending it again changes nothing.
type Message struct {
	// ID stays the same through edits, by push and by pull, and is unique within the integration.
	// Words that were forwarded or quoted go in a Message of their own, whose Author is not Team.
	ID    string
	Place Place
	// Author, for a deletion, is who deleted it, or who wrote it when the service does not say.
	Author Author
	Text   string
	URL    string
	SentAt time.Time
	// EditedAt is when it was last edited, or deleted.
	EditedAt    time.Time
	Deleted     bool
	Attachments []files.Attachment
}
