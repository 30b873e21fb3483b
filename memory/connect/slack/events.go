package slack

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stale/memory/connect"
)

const maxClockGap = 5 * time.Minute

type callback struct {
	Type      string         `json:"type"`
	Challenge string         `json:"challenge"`
	EventID   string         `json:"event_id"`
	Shared    bool           `json:"is_ext_shared_channel"`
	Event     jsontext.Value `json:"event"`
}

var errNotAnEvent = connect.Unreadable("The delivery is not a Slack event.")

// Verify admits a retry like any other delivery, since the first try may have been lost.
func (Connector) Verify(session *connect.Session, delivery connect.Delivery) (connect.Verification, error) {
	sent := delivery.Header.Get("X-Slack-Request-Timestamp")
	seconds, err := strconv.ParseUint(sent, 10, 36)
	if err != nil || session.Now().Sub(time.Unix(int64(seconds), 0)).Abs() > maxClockGap {
		return connect.Verification{}, connect.ErrUnsigned
	}
	signed := append([]byte("v0:"+sent+":"), delivery.Body...)
	signature := delivery.Header.Get("X-Slack-Signature")
	if err := connect.CheckSignature(session.Values[connect.SecretField], signature, "v0=", signed); err != nil {
		return connect.Verification{}, err
	}
	var body callback
	if connect.Decode(delivery.Body, &body) != nil {
		return connect.Verification{}, errNotAnEvent
	}
	return connect.Verification{Key: body.EventID, Ignore: body.Type != "event_callback", Reply: body.Challenge}, nil
}

func (Connector) Read(
	ctx context.Context, session *connect.Session, delivery connect.Delivery,
) (batch connect.Batch, err error) {
	var body callback
	var event struct {
		Type string `json:"type"`
		// Channel is an object in some events that are not messages.
		Channel    jsontext.Value `json:"channel"`
		OldChannel string         `json:"old_channel_id"`
	}
	if connect.Decode(delivery.Body, &body) != nil || connect.Decode(body.Event, &event) != nil {
		return batch, errNotAnEvent
	}
	if event.Type == "channel_id_changed" && session.Follows(event.OldChannel) {
		batch.Skipped = []string{"Slack gave the channel " + event.OldChannel + " a new id. If it was picked, pick it again."}
	}
	if event.Type != "message" {
		return batch, nil
	}
	var channelID string
	if connect.Decode(event.Channel, &channelID) != nil || channelID == "" {
		return batch, connect.Unreadable("The event names no channel.")
	}
	if !session.Follows(channelID) {
		return batch, nil
	}
	r, err := newReader(ctx, session, webAPI{session}, channelID)
	if err != nil {
		return batch, err
	}
	r.internal = r.internal && !body.Shared
	_, err = r.addRaw(ctx, &batch, body.Event)
	return batch, err
}
