//go:build desktop

#include <gtk/gtk.h>
#include <signal.h>
#include <webkit2/webkit2.h>
#ifdef GDK_WINDOWING_X11
#include <gdk/gdkx.h>
#endif
#ifdef GDK_WINDOWING_WAYLAND
#include <gdk/gdkwayland.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "native.h"

static GMainLoop *loop;
static GtkWindow *frame;
static WebKitWebView *view;
static GtkNativeDialog *picker;
static gboolean load_allowed;
static int width = ERRAND_WIDTH, height = ERRAND_HEIGHT; // kept from one window to the next

// webview looks its JavaScript entry point up in libwebkit2gtk-4.1.so, a link that only the -dev
// package has. Without it every script is silently dropped.
void *__real_dlopen(const char *name, int flags);
void *__wrap_dlopen(const char *name, int flags) {
	return __real_dlopen(g_strcmp0(name, "libwebkit2gtk-4.1.so") == 0 ? "libwebkit2gtk-4.1.so.0" : name, flags);
}

#ifdef ERRAND_WEBDRIVER
static WebKitWebView *offer_view(void) { return view; }

static void on_automation(WebKitWebContext *context, WebKitAutomationSession *session) {
	WebKitApplicationInfo *about = webkit_application_info_new();
	webkit_automation_session_set_application_info(session, about);
	webkit_application_info_unref(about);
	g_signal_connect(session, "create-web-view", G_CALLBACK(offer_view), NULL);
}
#endif

// webview would use WebKit's default context, which writes to disk and keeps its helper processes
// for good. This one leaves nothing behind when its view goes.
GtkWidget *__wrap_webkit_web_view_new(void) {
	WebKitWebContext *context = webkit_web_context_new_ephemeral();
	webkit_web_context_set_cache_model(context, WEBKIT_CACHE_MODEL_DOCUMENT_VIEWER);
	gboolean automated = FALSE;
#ifdef ERRAND_WEBDRIVER
	automated = TRUE;
	webkit_web_context_set_automation_allowed(context, TRUE);
	g_signal_connect(context, "automation-started", G_CALLBACK(on_automation), NULL);
#endif
	view = g_object_new(WEBKIT_TYPE_WEB_VIEW, "web-context", context, "is-controlled-by-automation", automated, NULL);
	g_object_unref(context);
	return GTK_WIDGET(view);
}

int errand_connect(void) {
	if (g_get_prgname() == NULL) {
		g_set_prgname("errand"); // ties the window to errand.desktop
		// That monitor is a thread that polls for good, with or without a window. Go's own copy of
		// the environment, which jobs get, is not touched.
		g_setenv("WEBKIT_DISABLE_MEMORY_PRESSURE_MONITOR", "1", FALSE);
	}
	return gtk_init_check(NULL, NULL);
}

void errand_run_loop(void) {
	loop = g_main_loop_new(NULL, FALSE);
	g_main_loop_run(loop);
}

void errand_end_loop(void) { g_main_loop_quit(loop); }

static gboolean drain(gpointer unused) {
	errandDrain();
	return G_SOURCE_REMOVE;
}

// Just below webview's own queued answers, which must have run before their view is destroyed.
void errand_wake(void) { g_idle_add_full(G_PRIORITY_HIGH_IDLE + 1, drain, NULL, NULL); }

static gboolean on_delete(void) {
	if (!gtk_window_is_maximized(frame)) gtk_window_get_size(frame, &width, &height);
	gtk_widget_hide(GTK_WIDGET(frame));
	errandClosed();
	return TRUE;
}

void *errand_new_frame(const void *png, int size) {
	frame = GTK_WINDOW(gtk_window_new(GTK_WINDOW_TOPLEVEL));
	GdkGeometry least = {.min_width = ERRAND_MIN_WIDTH, .min_height = ERRAND_MIN_HEIGHT};
	gtk_window_set_geometry_hints(frame, NULL, &least, GDK_HINT_MIN_SIZE);
	gtk_window_set_default_size(frame, width, height);
	gtk_window_set_position(frame, GTK_WIN_POS_CENTER);
	g_signal_connect(frame, "delete-event", G_CALLBACK(on_delete), NULL);

	g_autoptr(GInputStream) bytes = g_memory_input_stream_new_from_data(png, size, NULL);
	g_autoptr(GdkPixbuf) icon = gdk_pixbuf_new_from_stream(bytes, NULL, NULL);
	gtk_window_set_icon(frame, icon);
	return frame;
}

static gboolean on_policy(WebKitWebView *source, WebKitPolicyDecision *decision, WebKitPolicyDecisionType type) {
	if (type == WEBKIT_POLICY_DECISION_TYPE_RESPONSE) return FALSE;
	WebKitNavigationAction *action =
		webkit_navigation_policy_decision_get_navigation_action(WEBKIT_NAVIGATION_POLICY_DECISION(decision));
	const char *uri = webkit_uri_request_get_uri(webkit_navigation_action_get_request(action));
	gboolean within_page = g_str_has_prefix(uri, "about:blank#") &&
		webkit_navigation_action_get_navigation_type(action) != WEBKIT_NAVIGATION_TYPE_RELOAD;

	if (type == WEBKIT_POLICY_DECISION_TYPE_NAVIGATION_ACTION && (within_page || (load_allowed && g_str_equal(uri, "about:blank")))) {
		load_allowed = FALSE;
		webkit_policy_decision_use(decision);
	} else {
		webkit_policy_decision_ignore(decision);
	}
	return TRUE;
}

int errand_adopt(void *webview) {
	g_signal_connect(view, "decide-policy", G_CALLBACK(on_policy), NULL);
	g_signal_connect(view, "web-process-terminated", G_CALLBACK(errandCrashed), NULL);
	// Without a graphics device WebKit would emulate one, which is slower than plain drawing.
	if (!g_file_test("/dev/dri", G_FILE_TEST_IS_DIR))
		webkit_settings_set_hardware_acceleration_policy(webkit_web_view_get_settings(view), WEBKIT_HARDWARE_ACCELERATION_POLICY_NEVER);
	GdkRGBA theme; // no white flash on a dark desktop
	if (gtk_style_context_lookup_color(gtk_widget_get_style_context(GTK_WIDGET(frame)), "theme_bg_color", &theme))
		webkit_web_view_set_background_color(view, &theme);
	gtk_widget_grab_focus(GTK_WIDGET(view));
	return 1;
}

void errand_allow_load(void) { load_allowed = TRUE; }

void errand_raise(const char *token) {
	guint32 now = GDK_CURRENT_TIME;
#ifdef GDK_WINDOWING_WAYLAND
	GdkDisplay *display = gtk_widget_get_display(GTK_WIDGET(frame));
	if (GDK_IS_WAYLAND_DISPLAY(display)) {
		// A terminal gives no token, nor do some panels. Then only a window that is new can come to the front.
		if (!*token && !gtk_window_is_active(frame)) gtk_widget_hide(GTK_WIDGET(frame));
		gtk_widget_show(GTK_WIDGET(frame)); // GTK spends the token only on a window that is shown already
		if (*token) gdk_wayland_display_set_startup_notification_id(display, token);
	}
#endif
#ifdef GDK_WINDOWING_X11
	// The click happened in the panel. Without a fresh time, the window manager takes this for focus stealing.
	gtk_widget_realize(GTK_WIDGET(frame));
	GdkWindow *window = gtk_widget_get_window(GTK_WIDGET(frame));
	if (GDK_IS_X11_WINDOW(window)) {
		now = gdk_x11_get_server_time(window);
		gdk_x11_window_set_user_time(window, now);
	}
#endif
	gtk_window_present_with_time(frame, now);
	if (*token && now != GDK_CURRENT_TIME) gdk_notify_startup_complete_with_id(token); // ends X11's busy pointer
}

static gboolean return_memory(gpointer unused) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
	return G_SOURCE_REMOVE;
}

void errand_drop_frame(void *webview) {
	webview_destroy(webview);
	g_clear_object(&picker);
	gtk_widget_destroy(GTK_WIDGET(frame));
	frame = NULL;
	view = NULL;
	g_timeout_add(500, return_memory, NULL); // WebKit lets go of its part a little later
}

// Once a page has called the binding, JavaScriptCore has its own fault handlers in place, without
// the SA_ONSTACK that Go needs. Any nil dereference would then be fatal, recovered or not.
void errand_keep_signals_safe(void) {
	static const int taken[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
	for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
		struct sigaction handler;
		if (sigaction(taken[i], NULL, &handler) != 0 || handler.sa_flags & SA_ONSTACK) continue;
		handler.sa_flags |= SA_ONSTACK;
		sigaction(taken[i], &handler, NULL);
	}
}

void errand_copy(const char *text) { gtk_clipboard_set_text(gtk_clipboard_get(GDK_SELECTION_CLIPBOARD), text, -1); }

static void on_picked(GtkNativeDialog *dialog, int response) {
	g_autofree char *folder = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(GTK_FILE_CHOOSER(dialog)) : NULL;
	errandPicked(folder);
	g_clear_object(&picker);
}

void errand_pick_folder(const char *start) {
	picker = GTK_NATIVE_DIALOG(gtk_file_chooser_native_new("Errand", frame, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, NULL));
	gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(picker), *start ? start : g_get_home_dir());
	gtk_native_dialog_set_modal(picker, TRUE);
	g_signal_connect(picker, "response", G_CALLBACK(on_picked), NULL);
	gtk_native_dialog_show(picker);
}

void errand_alert(const char *title, const char *text) {
	GtkWidget *dialog = gtk_message_dialog_new(NULL, 0, GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE, "%s", title);
	gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", text);
	gtk_window_set_title(GTK_WINDOW(dialog), "Errand");
	gtk_window_set_skip_taskbar_hint(GTK_WINDOW(dialog), FALSE);
	gtk_dialog_run(GTK_DIALOG(dialog));
	gtk_widget_destroy(dialog);
}
