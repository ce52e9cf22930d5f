// GNUstep has no WebKit. These are the declarations that ui/native_darwin.m uses, after Apple's reference.

#import <Cocoa/Cocoa.h>

typedef NS_ENUM(NSInteger, WKNavigationActionPolicy) { WKNavigationActionPolicyCancel, WKNavigationActionPolicyAllow };
typedef NS_ENUM(NSInteger, WKNavigationType) { WKNavigationTypeReload = 3 };

@class WKFrameInfo, WKWebView;

@interface WKNavigationAction : NSObject
@property(readonly, copy) NSURLRequest *request;
@property(readonly, copy) WKFrameInfo *targetFrame;
@property(readonly) WKNavigationType navigationType;
@end

@protocol WKNavigationDelegate <NSObject>
@optional
- (void)webView:(WKWebView *)view decidePolicyForNavigationAction:(WKNavigationAction *)action decisionHandler:(void (^)(WKNavigationActionPolicy))handler;
- (void)webViewWebContentProcessDidTerminate:(WKWebView *)view;
@end

@interface WKUserContentController : NSObject
- (void)removeScriptMessageHandlerForName:(NSString *)name;
@end

@interface WKWebViewConfiguration : NSObject
@property(strong) WKUserContentController *userContentController;
@end

@interface WKWebView : NSView
@property(readonly, copy) WKWebViewConfiguration *configuration;
@property(weak) id<WKNavigationDelegate> navigationDelegate;
@end
