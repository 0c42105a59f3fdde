import { printable } from '../core/model/text';

/** For the status bar and quick picks, where "$(name)" would become an icon. */
export function withoutIcons(text: string): string {
  return printable(text).replaceAll('$(', '$\u200b(');
}

/** For a notification, where "[text](command:…)" would become a link. */
export function asToastText(text: string): string {
  return printable(text).replaceAll('](', ']\u200b(');
}
