// A new profile that shows the page at once, allows a software GL driver, and stays on this machine.
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("webgl.force-enabled", true);
user_pref("network.dns.disabled", true);
