package auth

import (
	"strings"

	"github.com/labstack/echo/v4"

	"stale/handlers/request"
	"stale/memory"
	"stale/memory/notify"
	"stale/views/parts"
	"stale/views/settings"
)

type notificationPages struct {
	*Handlers

	notify *notify.Service
}

// NotificationRoutes adds the notification settings to the group of a workspace's pages.
func (h *Handlers) NotificationRoutes(workspace *echo.Group, service *notify.Service) {
	n := notificationPages{h, service}
	workspace.GET("/settings/notifications", blank(n.show))
	workspace.POST("/settings/notifications", n.add)
	workspace.POST("/settings/notifications/:id/test", n.test)
	workspace.POST("/settings/notifications/:id/remove", n.remove)
	workspace.POST("/settings/mail", n.subscribe)
	workspace.POST("/settings/mail/test", n.testSubscription)
	workspace.POST("/settings/mail/notices", n.mailNotices)
}

func (n notificationPages) show(c echo.Context, refusal *memory.Error) error {
	return n.render(c, refusal, nil)
}

func (n notificationPages) render(c echo.Context, refusal *memory.Error, added *notify.Added) (err error) {
	view := settings.NotificationsPage{Added: added, Mails: n.notify.SendsMail()}
	view.Frame, err = n.frame(c, "Notifications", refusal)
	if err != nil {
		return err
	}
	if strings.Contains(c.Path(), "/settings/mail") {
		// The forms share field names, so only the one that was posted is filled in again.
		view.MailForm = view.Form
		view.Form = parts.Form{}
	}
	view.Own, err = n.notify.Subscribed(asker(c))
	if err != nil {
		return err
	}
	view.Targets, err = n.notify.Targets(asker(c))
	if err != nil {
		return err
	}
	return render(c, refusal, settings.Notifications(view))
}

// add shows a webhook's secret in the response itself, since a redirect would have to store it somewhere.
func (n notificationPages) add(c echo.Context) error {
	var in notify.NewTarget
	if err := request.TrimmedForm(c, &in); err != nil {
		return err
	}
	ctx, caller := asker(c)
	added, err := n.notify.Add(ctx, caller, in)
	if err == nil && added.Secret != "" {
		return n.render(c, nil, added)
	}
	return n.finishForm(c, n.show, err, settingsPath(c, settings.NotificationsTab), "Added. Send a test to check it.")
}

func (n notificationPages) test(c echo.Context) error {
	ctx, caller := asker(c)
	return n.finishForm(
		c, n.show, n.notify.Test(ctx, caller, c.Param("id")), settingsPath(c, settings.NotificationsTab),
		"The test arrived.",
	)
}

func (n notificationPages) remove(c echo.Context) error {
	ctx, caller := asker(c)
	return n.finishForm(
		c, n.show, n.notify.Remove(ctx, caller, c.Param("id")), settingsPath(c, settings.NotificationsTab),
		"Removed. Nothing more is sent there.",
	)
}

func (n notificationPages) subscribe(c echo.Context) error {
	var in notify.Subscription
	if err := request.TrimmedForm(c, &in); err != nil {
		return err
	}
	ctx, caller := asker(c)
	err := n.notify.Subscribe(ctx, caller, in)
	return n.finishForm(c, n.show, err, settingsPath(c, settings.NotificationsTab), "Your choice is saved.")
}

func (n notificationPages) testSubscription(c echo.Context) error {
	err := n.notify.TestSubscription(asker(c))
	return n.finishForm(c, n.show, err, settingsPath(c, settings.NotificationsTab), "The mail server took the test.")
}

func (n notificationPages) mailNotices(c echo.Context) error {
	var in notify.NoticeMail
	if err := request.TrimmedForm(c, &in); err != nil {
		return err
	}
	ctx, caller := asker(c)
	err := n.notify.MailNotices(ctx, caller, in)
	return n.finishForm(
		c, n.show, err, settingsPath(c, settings.NotificationsTab), "Notices that are approved from now on will be mailed.",
	)
}
