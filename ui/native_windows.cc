//go:build desktop

// webview makes the window here, since it knows about DPI and dark title bars.

#include <windows.h>

#include <commctrl.h>
#include <shobjidl.h>

#include <algorithm>
#include <string>

#include <WebView2.h>

#include "native.h"

extern "C" {
void *webview_get_native_handle(void *webview, int kind);
void webview_set_size(void *webview, int width, int height, int hint);
}

namespace {

enum { HANDLE_WINDOW = 0, HANDLE_CONTROLLER = 2, HINT_NONE = 0, HINT_MIN = 1 }; // as in webview.h

HWND volatile mailbox; // unlike thread messages, a window's are also delivered during a drag or a menu
HWND frame;
bool load_allowed, ending;

std::wstring widen(const char *text) {
	std::wstring wide(MultiByteToWideChar(CP_UTF8, 0, text, -1, nullptr, 0), 0);
	MultiByteToWideChar(CP_UTF8, 0, text, -1, &wide[0], wide.size());
	return wide; // with its terminator
}

std::string narrow(const wchar_t *wide) {
	std::string text(WideCharToMultiByte(CP_UTF8, 0, wide, -1, nullptr, 0, nullptr, nullptr), 0);
	WideCharToMultiByte(CP_UTF8, 0, wide, -1, &text[0], text.size(), nullptr, nullptr);
	return text;
}

// Handler makes a function into a WebView2 event handler that lives for good.
template <class Interface, class Arguments, void (*function)(Arguments *)> struct Handler : Interface {
	HRESULT STDMETHODCALLTYPE QueryInterface(REFIID id, void **out) override {
		*out = id == IID_IUnknown ? this : nullptr;
		return *out ? S_OK : E_NOINTERFACE;
	}
	ULONG STDMETHODCALLTYPE AddRef() override { return 1; }
	ULONG STDMETHODCALLTYPE Release() override { return 1; }
	HRESULT STDMETHODCALLTYPE Invoke(ICoreWebView2 *, Arguments *arguments) override {
		function(arguments);
		return S_OK;
	}
};

void on_navigation(ICoreWebView2NavigationStartingEventArgs *event) {
	event->put_Cancel(!load_allowed);
	load_allowed = false;
}

void on_new_window(ICoreWebView2NewWindowRequestedEventArgs *event) { event->put_Handled(TRUE); }

void on_failure(ICoreWebView2ProcessFailedEventArgs *event) {
	COREWEBVIEW2_PROCESS_FAILED_KIND kind;
	if (FAILED(event->get_ProcessFailedKind(&kind))) return;
	if (kind == COREWEBVIEW2_PROCESS_FAILED_KIND_RENDER_PROCESS_EXITED) errandCrashed();
	// Nothing can be loaded into such a view again; the next click makes a new one.
	if (kind == COREWEBVIEW2_PROCESS_FAILED_KIND_BROWSER_PROCESS_EXITED) PostMessageW(frame, WM_CLOSE, 0, 0);
}

Handler<ICoreWebView2NavigationStartingEventHandler, ICoreWebView2NavigationStartingEventArgs, on_navigation> navigation;
Handler<ICoreWebView2NewWindowRequestedEventHandler, ICoreWebView2NewWindowRequestedEventArgs, on_new_window> new_window;
Handler<ICoreWebView2ProcessFailedEventHandler, ICoreWebView2ProcessFailedEventArgs, on_failure> failure;

LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM w, LPARAM l, UINT_PTR, DWORD_PTR) {
	if (window == mailbox && message == WM_APP) {
		errandDrain();
		return 0;
	}
	if (window == frame && message == WM_CLOSE) {
		ShowWindow(frame, SW_HIDE);
		errandClosed();
		return 0;
	}
	return DefSubclassProc(window, message, w, l);
}

// The dialog blocks its thread, so it gets one of its own.
DWORD WINAPI pick_folder(void *argument) {
	auto start = static_cast<std::wstring *>(argument);
	std::string folder;
	CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED);
	IFileOpenDialog *dialog;
	if (SUCCEEDED(CoCreateInstance(CLSID_FileOpenDialog, nullptr, CLSCTX_INPROC_SERVER, IID_PPV_ARGS(&dialog)))) {
		dialog->SetOptions(FOS_PICKFOLDERS | FOS_FORCEFILESYSTEM | FOS_NOCHANGEDIR);
		IShellItem *item;
		if (start->front() && SUCCEEDED(SHCreateItemFromParsingName(start->c_str(), nullptr, IID_PPV_ARGS(&item)))) {
			dialog->SetFolder(item);
			item->Release();
		}
		if (SUCCEEDED(dialog->Show(frame)) && SUCCEEDED(dialog->GetResult(&item))) {
			wchar_t *name;
			if (SUCCEEDED(item->GetDisplayName(SIGDN_FILESYSPATH, &name))) {
				folder = narrow(name);
				CoTaskMemFree(name);
			}
			item->Release();
		}
		dialog->Release();
	}
	CoUninitialize();
	delete start;
	errandPicked(const_cast<char *>(folder.c_str()));
	return 0;
}

} // namespace

int errand_connect(void) { return 1; }

void errand_run_loop(void) {
	HWND window = CreateWindowExW(0, L"STATIC", nullptr, 0, 0, 0, 0, 0, HWND_MESSAGE, nullptr, nullptr, nullptr);
	SetWindowSubclass(window, on_message, 0, 0);
	mailbox = window;
	errand_wake(); // for what was queued before there was a mailbox
	// WM_QUIT is passed over: webview posts one whenever a window of its own goes.
	for (MSG message; !ending && GetMessageW(&message, nullptr, 0, 0) >= 0;) {
		TranslateMessage(&message);
		DispatchMessageW(&message);
	}
}

void errand_end_loop(void) { ending = true; }

void errand_wake(void) {
	if (mailbox) PostMessageW(mailbox, WM_APP, 0, 0);
}

void *errand_new_frame(const void *, int) { return nullptr; }

int errand_adopt(void *webview) {
	frame = static_cast<HWND>(webview_get_native_handle(webview, HANDLE_WINDOW));
	auto controller = static_cast<ICoreWebView2Controller *>(webview_get_native_handle(webview, HANDLE_CONTROLLER));
	ICoreWebView2 *view;
	if (!controller || FAILED(controller->get_CoreWebView2(&view))) return 0;
	EventRegistrationToken token;
	bool guarded = SUCCEEDED(view->add_NavigationStarting(&navigation, &token));
	view->add_NewWindowRequested(&new_window, &token);
	view->add_ProcessFailed(&failure, &token);
	view->Release();

	SetWindowSubclass(frame, on_message, 0, 0);
	HICON icon = LoadIconW(GetModuleHandleW(nullptr), MAKEINTRESOURCEW(1)); // from build/packaging/errand.rc
	SendMessageW(frame, WM_SETICON, ICON_BIG, reinterpret_cast<LPARAM>(icon));
	webview_set_size(webview, ERRAND_MIN_WIDTH, ERRAND_MIN_HEIGHT, HINT_MIN);
	webview_set_size(webview, ERRAND_WIDTH, ERRAND_HEIGHT, HINT_NONE);

	RECT size, screen;
	GetWindowRect(frame, &size);
	SystemParametersInfoW(SPI_GETWORKAREA, 0, &screen, 0);
	LONG width = std::min(size.right - size.left, screen.right - screen.left);
	LONG height = std::min(size.bottom - size.top, screen.bottom - screen.top);
	MoveWindow(frame, (screen.left + screen.right - width) / 2, (screen.top + screen.bottom - height) / 2, width, height, TRUE);
	return guarded;
}

void errand_allow_load(void) { load_allowed = true; }

void errand_raise(const char *) {
	ShowWindow(frame, IsIconic(frame) ? SW_RESTORE : SW_SHOW);
	SetForegroundWindow(frame);
}

void errand_drop_frame(void *webview) {
	webview_destroy(webview);
	frame = nullptr;
}

void errand_keep_signals_safe(void) {}

void errand_copy(const char *text) {
	std::wstring wide = widen(text);
	if (!OpenClipboard(mailbox)) return;
	EmptyClipboard();
	if (HGLOBAL memory = GlobalAlloc(GMEM_MOVEABLE, wide.size() * sizeof(wchar_t))) {
		wide.copy(static_cast<wchar_t *>(GlobalLock(memory)), wide.size());
		GlobalUnlock(memory);
		if (!SetClipboardData(CF_UNICODETEXT, memory)) GlobalFree(memory);
	}
	CloseClipboard();
}

void errand_pick_folder(const char *start) {
	CloseHandle(CreateThread(nullptr, 0, pick_folder, new std::wstring(widen(start)), 0, nullptr));
}

void errand_alert(const char *title, const char *text) {
	std::string both = std::string(title) + "\n\n" + text; // a caption would cut the title short
	MessageBoxW(nullptr, widen(both.c_str()).c_str(), L"Errand", MB_ICONERROR | MB_SETFOREGROUND);
}
