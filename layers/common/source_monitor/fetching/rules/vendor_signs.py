"""How each vendor of bot protection shows that it stopped a request, as opposed to letting it through."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from source_monitor.fetching.rules.page_outline import PageOutline

# Header, its values that mean a block, and the vendor.
CHALLENGE_HEADERS = (
    ("x-amzn-waf-action", "challenge|captcha|block", "AWS WAF"),
    ("x-dd-b", "[1-9].*", "DataDome"),
    ("sg-captcha", ".+", "SiteGround"),
    ("x-sucuri-block", ".+", "Sucuri"),
    ("x-vercel-mitigated", "challenge|deny", "Vercel"),
    ("x-vercel-challenge-token", ".+", "Vercel"),
)


@dataclass(frozen=True)
class Sign:
    """Patterns that must all fit: the whole title, and any part of the others."""

    vendor: str
    title: str = ".*"
    text: str = ""
    machinery: str = ""
    server: str = ""
    # For scripts that the vendor also adds to the pages that it lets through.
    only_if_bare: bool = False

    def fits(self, page: PageOutline, headers: Mapping[str, str]) -> bool:
        return bool(
            (page.is_bare or not self.only_if_bare)
            and re.fullmatch(self.title, page.title)
            and re.search(self.text, page.text)
            and re.search(self.machinery, page.machinery, re.MULTILINE)
            and re.search(self.server, headers.get("server", "").lower())
        )


PAGE_SIGNS = (
    Sign("Anubis", title=r"making sure you['’]re not a bot\W*"),
    Sign("Anubis", machinery=r"/\.within\.website/x/|^script anubis_(challenge|version)$"),
    Sign("AWS WAF", machinery=r"\bgokuprops\b"),
    Sign("AWS WAF", machinery=r"\.awswaf\.com/", only_if_bare=True),
    Sign("AWS WAF", machinery=r"\.awswaf\.com/", title="human verification"),
    Sign("AWS WAF", machinery=r"\.awswaf\.com/", title="", text="not a robot|javascript is disabled"),
    Sign("AWS WAF", title="error: the request could not be satisfied", text=r"request blocked\."),
    Sign("Akamai", title="access denied", text=r"reference ?#\d+\.[0-9a-f]+\.|errors\.edgesuite\.net"),
    Sign("Akamai", title="access denied", server="akamaighost"),
    Sign("Akamai", machinery=r"/_sec/cp_challenge/|^div sec-if-cpt-container$|[?&]bm-verify="),
    Sign("DataDome", machinery=r"\b(geo|ct)\.captcha-delivery\.com"),
    Sign("DataDome", text=r'^\{ ?"url": ?"https:[\\/]+geo\.captcha-delivery\.com'),
    Sign("DDoS-Guard", title="ddos-guard"),
    Sign("DDoS-Guard", machinery=r"/\.well-known/ddos-guard/|//check\.ddos-guard\.net/"),
    Sign("Imperva", machinery=r"^iframe \S*/_incapsula_resource"),
    Sign("Imperva", machinery="/_incapsula_resource", only_if_bare=True),
    Sign("Imperva", text=r"^(request unsuccessful\. )?incapsula incident id"),
    Sign("Imperva", title=r"pardon our interruption\W*", text=r"\bbot\b"),
    Sign("SiteGround", machinery=r"/\.well-known/sgcaptcha\b|^meta .*/\.well-known/captcha/"),
    Sign("SiteGround", title="robot challenge screen"),
    Sign("Sucuri", title="sucuri website firewall( - cloudproxy)?( - access denied)?"),
    Sign("Sucuri", title="access denied - sucuri website firewall"),
    Sign("Sucuri", title="(access denied)?", text="^access denied - sucuri website firewall"),
    Sign("Sucuri", machinery="sucuri_cloudproxy_js"),
    Sign("Vercel", title="vercel security checkpoint"),
    Sign("Vercel", machinery=r"/\.well-known/vercel/security/"),
)
