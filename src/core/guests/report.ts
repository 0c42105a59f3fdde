import type { ReportedLimit, ReportedSession } from '../../api';

/** The last word of a guest, which is a provider from another extension. It has been checked, and is plain data. */
export interface GuestReport {
  id: string;
  name: string;
  sessions: ReportedSession[];
  limits: (ReportedLimit & { readAt: number })[];
}

/** A null report takes the guest away. */
export interface GuestNews {
  guest: string;
  report: GuestReport | null;
}
