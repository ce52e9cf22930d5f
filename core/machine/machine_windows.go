package machine

import (
	"context"
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"errand/core/power"
)

// holdAwake makes a power request. With Modern Standby the system counts as asleep once the screen
// is off, and only the second kind of request keeps a program running then.
func holdAwake(ctx context.Context, answer func(error)) error {
	const simpleString, systemRequired, executionRequired = 1, 1, 3
	text, err := windows.UTF16PtrFromString(reason())
	if err != nil {
		return err
	}
	why := struct { // REASON_CONTEXT
		version, flags uint32
		text           *uint16
		_              [2]uint64
	}{flags: simpleString, text: text}
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	request, _, err := kernel.NewProc("PowerCreateRequest").Call(uintptr(unsafe.Pointer(&why)))
	if windows.Handle(request) == windows.InvalidHandle {
		return err
	}
	defer func() { _ = windows.CloseHandle(windows.Handle(request)) }() // which withdraws it
	for _, kind := range []uintptr{systemRequired, executionRequired} {
		if ok, _, err := kernel.NewProc("PowerSetRequest").Call(request, kind); ok == 0 && kind == systemRequired {
			return err
		}
	}
	answer(nil)
	<-ctx.Done()
	return nil
}

// The settings whose changes are told of: GUID_ACDC_POWER_SOURCE and GUID_BATTERY_PERCENTAGE_REMAINING.
var powerSettings = []windows.GUID{
	{Data1: 0x5d3e9a59, Data2: 0xe9d5, Data3: 0x4b00, Data4: [8]byte{0xa6, 0xbd, 0xff, 0x34, 0xff, 0x51, 0x65, 0x48}},
	{Data1: 0xa7ad8041, Data2: 0xb45a, Data3: 0x4cae, Data4: [8]byte{0x87, 0xa3, 0xee, 0xcb, 0xb4, 0x68, 0xa9, 0xe1}},
}

func watchPower(ctx context.Context, tell func(power.Supply), woke func()) error {
	const byCallback, resumed = 2, 0x12 // DEVICE_NOTIFY_CALLBACK, PBT_APMRESUMEAUTOMATIC
	events := make(chan uint32, 16)
	subscriber := &struct{ callback, context uintptr }{callback: windows.NewCallback(func(_, event, _ uintptr) uintptr {
		select {
		case events <- uint32(event):
		default: // each has all read again
		}
		return 0
	})}
	defer runtime.KeepAlive(subscriber)
	dll := windows.NewLazySystemDLL("powrprof.dll")
	for i := range powerSettings {
		var handle uintptr
		if code, _, _ := dll.NewProc("PowerSettingRegisterNotification").Call(uintptr(unsafe.Pointer(&powerSettings[i])), byCallback,
			uintptr(unsafe.Pointer(subscriber)), uintptr(unsafe.Pointer(&handle))); code != 0 {
			return windows.Errno(code)
		}
		defer func() { _, _, _ = dll.NewProc("PowerSettingUnregisterNotification").Call(handle) }()
	}
	var handle uintptr
	if code, _, _ := dll.NewProc("PowerRegisterSuspendResumeNotification").Call(byCallback,
		uintptr(unsafe.Pointer(subscriber)), uintptr(unsafe.Pointer(&handle))); code == 0 { // else the gap in the clock tells of it
		defer func() { _, _, _ = dll.NewProc("PowerUnregisterSuspendResumeNotification").Call(handle) }()
	}
	getStatus := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetSystemPowerStatus")
	for {
		var status powerStatus
		if ok, _, err := getStatus.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
			return err
		}
		tell(status.supply())
		select {
		case <-ctx.Done():
			return nil
		case event := <-events:
			if event == resumed {
				woke()
			}
		}
	}
}

// online looks for an adapter with a gateway. Those of WSL and Hyper-V have none.
func online(context.Context) bool {
	var err error = windows.ERROR_BUFFER_OVERFLOW
	var first *windows.IpAdapterAddresses
	for size := uint32(16 << 10); errors.Is(err, windows.ERROR_BUFFER_OVERFLOW); {
		first = (*windows.IpAdapterAddresses)(unsafe.Pointer(&make([]byte, size)[0]))
		err = windows.GetAdaptersAddresses(windows.AF_UNSPEC, windows.GAA_FLAG_INCLUDE_GATEWAYS, 0, first, &size)
	}
	for adapter := first; err == nil && adapter != nil; adapter = adapter.Next {
		if adapter.OperStatus == windows.IfOperStatusUp && adapter.FirstGatewayAddress != nil {
			return true
		}
	}
	return false
}
