package machine

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unsafe"

	"errand/core/power"
)

func TestPowerLog(t *testing.T) {
	const header = "Logging IORegisterForSystemPower sleep/wake messages\npmset is in logging mode now. Hit ctrl-c to exit.\n" +
		"2027-03-01 18:00:00 +0100 IOPSNotificationCreateRunLoopSource\n"
	mains, desktop := power.Supply{HasBattery: true}, power.Supply{}
	on := func(charge int) power.Supply { return power.Supply{HasBattery: true, OnBattery: true, Charge: charge} }
	for log, want := range map[string][]power.Supply{
		"Now drawing from 'AC Power'\n": {desktop},
		"Now drawing from 'AC Power'\n -Tower 900 (id=7)\t100%; AC attached; not charging present: true\n":   {desktop},
		"Now drawing from 'UPS Power'\n -Tower 900 (id=7)\t64%; discharging; 0:20 remaining present: true\n": {on(64)},
		"Now drawing from 'Battery Power'\n -InternalBattery-0 (id=42)\t100%; discharging; (no estimate) present: true\n" +
			"2027-03-01 18:01:00 +0100 com.apple.system.powersources.percent\n" +
			" -InternalBattery-0 (id=42)\t9%; discharging; 0:31 remaining present: true\n\tBattery Warning: Early\n" +
			"Now drawing from 'AC Power'\n -InternalBattery-0 (id=42)\t9%; charging; 2:10 remaining present: true\n": {on(100), on(9), mains},
		"": nil,
	} {
		var got []power.Supply
		wakes := 0
		err := readPowerLog(strings.NewReader(header+log+"IORegisterForSystemPower: ...HasPoweredOn...\n"),
			func(s power.Supply) { got = append(got, s) }, func() { wakes++ })
		if got = slices.Compact(got); err != nil || wakes != 1 || !slices.Equal(got, want) {
			t.Errorf("%q gives %+v and %d wakes (%v)", log, got, wakes, err)
		}
	}
}

func TestPowerStatus(t *testing.T) {
	if size := unsafe.Sizeof(powerStatus{}); size != 12 {
		t.Errorf("the structure has %d bytes", size)
	}
	for status, want := range map[powerStatus]power.Supply{
		{line: 1, flags: 128, percent: 255}:   {},
		{line: 0, flags: 128, percent: 255}:   {},
		{line: 255, flags: 255, percent: 255}: {},
		{line: 1, flags: 10, percent: 12}:     {HasBattery: true},
		{line: 0, flags: 2, percent: 12}:      {HasBattery: true, OnBattery: true, Charge: 12},
		{line: 0, flags: 4, percent: 0}:       {HasBattery: true, OnBattery: true, Charge: 1},
		{line: 0, flags: 255, percent: 255}:   {HasBattery: true, OnBattery: true},
	} {
		if got := status.supply(); got != want {
			t.Errorf("%+v gives %+v", status, got)
		}
	}
}

func TestInterfaces(t *testing.T) {
	for info, want := range map[string]bool{
		"IPv4 network interface information\n     en0 : flags      : 0x5 (IPv4,DNS)\n\nNetwork interfaces: utun4 en0\n": true,
		"Network interfaces: utun4\n": false,
		"No network information\n":    false,
	} {
		if hasInterface(info) != want {
			t.Errorf("%q should give %t", info, want)
		}
	}
}

func TestDefaultRoute(t *testing.T) {
	const (
		header   = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n"
		bridge   = "docker0\t000011AC\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0\n"
		wireless = "wlan0\t00000000\t0101A8C0\t0003\t0\t0\t600\t00000000\t0\t0\t0\n"
		none     = "00000000000000000000000000000000"
		rejected = none + " 00 " + none + " 00 " + none + " ffffffff 00000001 00000000 00200200       lo\n"
		local    = "fe800000000000000000000000000000 40 " + none + " 00 " + none + " 00000100 00000001 00000000 00000001    wlan0\n"
		router   = none + " 00 " + none + " 00 fe800000000000000000000000000001 00000400 00000001 00000000 00450003    wlan0\n"
	)
	for routes, want := range map[[2]string]bool{
		{"", ""}: false, {header + bridge, local + rejected}: false,
		{header + bridge + wireless, rejected}: true, {header, local + router + rejected}: true,
	} {
		if hasDefaultRoute(routes[0], routes[1]) != want {
			t.Errorf("%q should give %t", routes, want)
		}
	}
}

func TestKernelSupply(t *testing.T) {
	const mouse = "mouse/type=Battery mouse/scope=Device mouse/status=Discharging mouse/capacity=4 "
	const battery = "BAT0/type=Battery BAT0/present=1 BAT0/capacity=20 BAT0/energy_full=1000 "
	for files, want := range map[string]power.Supply{
		"":    {},
		mouse: {},
		"BAT0/type=Battery BAT0/present=0 AC/type=Mains AC/online=1":                                  {},
		battery + "BAT0/status=Charging":                                                              {HasBattery: true},
		battery + "BAT0/status=Discharging AC/type=Mains AC/online=1":                                 {HasBattery: true},
		battery + mouse + "BAT0/status=Discharging AC/type=Mains AC/online=0":                         power.SupplyOf(true, true, 20),
		battery + "BAT0/status=Discharging port/type=USB port/online=1":                               power.SupplyOf(true, true, 20),
		"BAT0/type=Battery BAT0/status=Discharging":                                                   power.SupplyOf(true, true, 0),
		battery + "BAT0/status=Discharging BAT1/type=Battery BAT1/capacity=100 BAT1/energy_full=3000": power.SupplyOf(true, true, 80),
	} {
		class := fstest.MapFS{}
		for file := range strings.FieldsSeq(files) {
			name, text, _ := strings.Cut(file, "=")
			class[name] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if got := kernelSupply(class); got != want {
			t.Errorf("%s: %+v", files, got)
		}
	}
}
