export interface DenyRule {
  name: string;
  /** CEL over a SubjectAccessReview's spec. */
  when: string;
  reason: string;
}
