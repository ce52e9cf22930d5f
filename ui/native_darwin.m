//go:build desktop

// The tray and the window share this one event loop. webview stops the loop when a window of its
// own closes, so it is given one of ours.

#import <Cocoa/Cocoa.h>
#import <WebKit/WebKit.h>

#include "native.h"

// beeep sends notifications by the older of the two interfaces, so their clicks come by that.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

static NSWindow *frame;
static WKWebView *view;
static BOOL loadAllowed;

@interface ErrandDelegate : NSObject <NSApplicationDelegate, NSWindowDelegate, NSUserNotificationCenterDelegate, WKNavigationDelegate>
@end

@implementation ErrandDelegate

// Opening a running app from the Finder or the Dock starts no second process.
- (BOOL)applicationShouldHandleReopen:(NSApplication *)app hasVisibleWindows:(BOOL)visible {
	errandReopen();
	return NO;
}

// systray's button sends this to the app's delegate when it is pressed without the mouse.
- (void)leftMouseClicked {
	errandReopen();
}

- (void)applicationWillTerminate:(NSNotification *)notification {
	errandQuit();
}

- (void)userNotificationCenter:(NSUserNotificationCenter *)center didActivateNotification:(NSUserNotification *)notification {
	errandNotificationClicked((char *)notification.identifier.UTF8String);
	[center removeDeliveredNotification:notification];
}

// Else none is shown while the board is in front.
- (BOOL)userNotificationCenter:(NSUserNotificationCenter *)center shouldPresentNotification:(NSUserNotification *)notification {
	return YES;
}

- (BOOL)windowShouldClose:(NSWindow *)window {
	[window orderOut:nil];
	[NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
	errandClosed();
	return NO;
}

- (void)webView:(WKWebView *)source
	decidePolicyForNavigationAction:(WKNavigationAction *)action
	                decisionHandler:(void (^)(WKNavigationActionPolicy))decide {
	NSString *uri = action.request.URL.absoluteString;
	BOOL withinPage = ([uri hasPrefix:@"about:blank#"] || [uri hasPrefix:@"about:blank%23"]) &&
		action.navigationType != WKNavigationTypeReload;
	BOOL allow = action.targetFrame != nil && (withinPage || (loadAllowed && [uri isEqualToString:@"about:blank"]));
	if (allow) loadAllowed = NO;
	decide(allow ? WKNavigationActionPolicyAllow : WKNavigationActionPolicyCancel);
}

- (void)webViewWebContentProcessDidTerminate:(WKWebView *)source {
	errandCrashed();
}

@end

static ErrandDelegate *delegate; // AppKit's references to it are weak
static id<NSObject> noNap;

static NSMenu *addMenu(NSMenu *bar, NSString *title) {
	NSMenu *menu = [[NSMenu alloc] initWithTitle:title];
	[bar addItemWithTitle:title action:NULL keyEquivalent:@""].submenu = menu;
	return menu;
}

// Cmd+C and its kin are menu shortcuts, and do nothing without their items.
static NSMenu *menuBar(void) {
	NSMenu *bar = [NSMenu new];
	NSMenu *app = addMenu(bar, @"Errand");
	[app addItemWithTitle:@"Hide Errand" action:@selector(hide:) keyEquivalent:@"h"];
	[app addItemWithTitle:@"Quit Errand" action:@selector(terminate:) keyEquivalent:@"q"];
	NSMenu *edit = addMenu(bar, @"Edit");
	[edit addItemWithTitle:@"Undo" action:NSSelectorFromString(@"undo:") keyEquivalent:@"z"];
	[edit addItemWithTitle:@"Redo" action:NSSelectorFromString(@"redo:") keyEquivalent:@"Z"];
	[edit addItemWithTitle:@"Cut" action:@selector(cut:) keyEquivalent:@"x"];
	[edit addItemWithTitle:@"Copy" action:@selector(copy:) keyEquivalent:@"c"];
	[edit addItemWithTitle:@"Paste" action:@selector(paste:) keyEquivalent:@"v"];
	[edit addItemWithTitle:@"Select All" action:@selector(selectAll:) keyEquivalent:@"a"];
	NSMenu *window = addMenu(bar, @"Window");
	[window addItemWithTitle:@"Minimize" action:@selector(performMiniaturize:) keyEquivalent:@"m"];
	[window addItemWithTitle:@"Close" action:@selector(performClose:) keyEquivalent:@"w"];
	return bar;
}

int errand_connect(void) {
	if (delegate) return 1;
	CFDictionaryRef session = CGSessionCopyCurrentDictionary(); // NULL outside a graphical session
	if (!session) return 0;
	CFRelease(session);
	@autoreleasepool {
		delegate = [ErrandDelegate new];
		NSApplication.sharedApplication.delegate = delegate;
		NSApp.mainMenu = menuBar();
		// Outside a bundle, notifications are Terminal's.
		if (NSBundle.mainBundle.bundleIdentifier) NSUserNotificationCenter.defaultUserNotificationCenter.delegate = delegate;
		// App Nap would delay the scheduler's timer while no window shows.
		noNap = [NSProcessInfo.processInfo beginActivityWithOptions:NSActivityUserInitiatedAllowingIdleSystemSleep
		                                                     reason:@"Running tasks on time"];
		[NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
	}
	return 1;
}

void errand_run_loop(void) { [NSApp run]; }

void errand_end_loop(void) {
	[NSApp stop:nil]; // takes effect after the next event
	[NSApp postEvent:[NSEvent otherEventWithType:NSEventTypeApplicationDefined location:NSZeroPoint modifierFlags:0
	                                   timestamp:0 windowNumber:0 context:nil subtype:0 data1:0 data2:0]
	         atStart:YES];
}

void errand_wake(void) {
	dispatch_async(dispatch_get_main_queue(), ^{ errandDrain(); });
}

void *errand_new_frame(const void *png, int size) {
	NSWindowStyleMask style =
		NSWindowStyleMaskTitled | NSWindowStyleMaskClosable | NSWindowStyleMaskMiniaturizable | NSWindowStyleMaskResizable;
	frame = [[NSWindow alloc] initWithContentRect:NSMakeRect(0, 0, ERRAND_WIDTH, ERRAND_HEIGHT)
	                                    styleMask:style
	                                      backing:NSBackingStoreBuffered
	                                        defer:NO];
	frame.releasedWhenClosed = NO; // ARC owns it
	frame.contentMinSize = NSMakeSize(ERRAND_MIN_WIDTH, ERRAND_MIN_HEIGHT);
	frame.delegate = delegate;
	[frame center];
	[frame setFrameAutosaveName:@"board"];
	if (!NSBundle.mainBundle.bundleIdentifier)
		NSApp.applicationIconImage = [[NSImage alloc] initWithData:[NSData dataWithBytes:png length:size]];
	return (__bridge void *)frame;
}

int errand_adopt(void *webview) {
	view = (WKWebView *)frame.contentView;
	view.navigationDelegate = delegate;
	[frame makeFirstResponder:view];
	return 1;
}

void errand_allow_load(void) { loadAllowed = YES; }

void errand_raise(const char *token) {
	[NSApp setActivationPolicy:NSApplicationActivationPolicyRegular];
	if (frame.miniaturized) [frame deminiaturize:nil];
	[frame makeKeyAndOrderFront:nil];
	[NSApp activateIgnoringOtherApps:YES];
}

void errand_drop_frame(void *webview) {
	// webview would leave its handler in place, pointing at what it has freed.
	[view.configuration.userContentController removeScriptMessageHandlerForName:@"external"];
	view.navigationDelegate = nil;
	view = nil;
	[frame setFrameAutosaveName:@""]; // frees the name for the next window
	[frame orderOut:nil];
	// Its answers to the page's last calls may still be in the queue, and they use it.
	NSWindow *closed = frame;
	dispatch_async(dispatch_get_main_queue(), ^{
		webview_destroy(webview);
		[closed close];
	});
	frame = nil;
	[NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
}

// JavaScript runs in another process here, and the handlers stay Go's.
void errand_keep_signals_safe(void) {}

void errand_copy(const char *text) {
	[NSPasteboard.generalPasteboard clearContents];
	[NSPasteboard.generalPasteboard setString:@(text) forType:NSPasteboardTypeString];
}

void errand_pick_folder(const char *start) {
	NSOpenPanel *panel = [NSOpenPanel openPanel];
	panel.canChooseFiles = NO;
	panel.canChooseDirectories = YES;
	panel.canCreateDirectories = YES;
	if (*start) panel.directoryURL = [NSURL fileURLWithPath:@(start) isDirectory:YES];
	[panel beginSheetModalForWindow:frame
	              completionHandler:^(NSModalResponse response) {
		              errandPicked(response == NSModalResponseOK ? (char *)panel.URL.path.UTF8String : NULL);
	              }];
}

void errand_alert(const char *title, const char *text) {
	@autoreleasepool {
		NSAlert *alert = [NSAlert new];
		alert.messageText = @(title);
		alert.informativeText = @(text);
		[NSApp activateIgnoringOtherApps:YES];
		[alert runModal];
	}
}
