//go:build darwin && !cgo

package tray

import "mcpool/backend/message"

func showTray(func(show func(view)) error, func(entry)) error {
	return message.Error("tray.part-of-app")
}
